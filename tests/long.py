"""The tests that the everyday loop leaves to `pytest -m long`, which CI runs."""

# Simulations, walks through the window, and training.
WHOLE = """
    test_a_double_click_or_the_keyboard_fills_it_and_another_page_ends_that
    test_a_fraud_model_goes_from_its_file_to_an_applied_decision
    test_a_study_of_three_files_is_saved_reopened_and_reloaded
    test_a_trained_file_needs_no_options_and_carries_its_pictures
    test_a_trained_model_keeps_its_weights_when_saved
    test_damaged_files_never_end_in_a_traceback
    test_each_band_agrees_with_its_curve_on_resampled_rows
    test_equal_models_are_seldom_told_apart_even_in_clusters
    test_every_control_can_be_used
    test_every_link_and_image_of_the_manual_leads_somewhere
    test_every_number_on_screen_survives_a_recount
    test_every_page_fits_a_small_screen_with_long_labels
    test_every_pane_fills_the_window_and_comes_back
    test_flat_tables_are_read_without_a_question
    test_intervals_cover_and_false_claims_are_rare
    test_intervals_hold_on_hard_data
    test_intervals_hold_the_truth
    test_large_samples_meet_the_bootstrap
    test_luck_seldom_asks
    test_many_chips_stay_whole_and_give_their_line_back
    test_nasty_text
    test_noise_seldom_yields_a_finding
    test_only_the_command_line_names_options
    test_opening_a_hundred_files_leaves_memory_flat
    test_parallel_folds_give_what_scikit_learn_gives_in_series
    test_the_bootstrap_agrees_with_resampling_rows_and_is_seeded
    test_the_pooled_bootstrap_of_many_rows_agrees_with_delong
    test_the_size_of_the_weights_changes_no_figure
    test_three_cross_validated_models_are_compared_from_one_long_file
    test_training_with_its_defaults_adds_to_the_start_up_example
    test_two_equal_models_at_equal_recall_get_no_winner
    test_what_was_refused_stays_in_its_field_and_says_that_it_is_not_in_force
""".split()

# Sweeps over many cases, of which the everyday loop runs one in five.
SWEEPS = """
    test_a_layout_opens_reopens_and_is_read_row_by_row
    test_a_name_that_looks_like_markup_stays_text
    test_a_report_that_cannot_be_printed_exits_with_2
    test_a_stray_click_leaves_a_rule_and_a_drag_says_how_to_get_it_back
    test_an_edit_made_while_the_study_is_read_is_kept
    test_another_scale_is_refused
    test_both_verdicts_name_the_better_model
    test_designs_are_found_as_in_the_whole
    test_drag_range_zoom_and_export
    test_each_rule_picks_what_brute_force_picks
    test_edited_rows_are_judged_as_if_opened_afresh
    test_every_answer_to_a_doubt_works
    test_every_cell_leads_to_its_rows_and_all_fits
    test_every_plot_is_copied_whole_even_when_zoomed
    test_every_way_decides_every_label_of_every_row_alike
    test_every_way_decides_every_row_alike
    test_it_opens_on_an_axis_that_shows_both_classes
    test_random_dialects_read_back_bit_for_bit
    test_test_rows_and_added_models
    test_the_curve_and_every_figure_agree_with_scikit_learn
    test_the_line_follows_the_pointer
    test_the_order_of_columns_changes_no_figure
    test_the_typed_threshold_comes_back
    test_the_whole_lesson_can_be_walked_in_a_small_window
    test_unrelated_columns_change_no_figure
    test_what_the_csv_module_writes_is_read_back
""".split()
