"""The search among binned columns, against a count of each slice's rows and SciPy's exact test."""

from itertools import combinations, product

import numpy as np
import pytest
from pytest import approx
from scipy.special import rel_entr
from scipy.stats import hypergeom

from engine.inference import slice_search
from engine.inference.slice_errors import Errors
from engine.inference.slice_search import Binned, members_of, most_paired, search


def by_value(codes, paired=None):
    terms = np.eye(int(codes.max()) + 1, dtype=bool)
    return Binned(codes.astype(np.uint8), terms, terms, len(terms) if paired is None else paired)


def errors_of(wrong, weights=None, clusters=None):
    return Errors(wrong, np.zeros(len(wrong), int), weights, clusters)


def crossed(*shape):
    """Each row's place along each axis, with a row for every combination."""
    return np.indices(shape).reshape(len(shape), -1)


def exact_p(wrong, members):
    return hypergeom.sf(wrong[members].sum() - 1, len(wrong), wrong.sum(), members.sum())


def terms_found(errors, *codes):
    return [hit.terms for hit in search(errors, [by_value(one) for one in codes]).hits]


@pytest.mark.parametrize("is_counted", [False, True])
def test_every_slice_of_ten_cases_is_tried_and_corrected_for(is_counted, monkeypatch):
    monkeypatch.setattr(slice_search, "_CHUNK", 170)
    random = np.random.default_rng(0)
    a, b, c = (random.integers(0, size, 600) for size in (3, 5, 30))
    columns = [by_value(a), by_value(b, paired=4), by_value(c), by_value(0 * a, paired=0)]
    wrong = random.random(600) < np.where((a == 2) & (b == 1), 0.5, 0.15)
    counts = random.integers(1, 3, 600) if is_counted else np.ones(600, int)
    slices = [one.codes == term for one in columns for term in range(len(one.terms))] + [
        (one.codes == first) & (other.codes == second)
        for one, other in combinations(columns, 2)
        for first, second in product(range(one.paired), range(other.paired))
    ]
    tried = sum(10 <= counts[own].sum() < counts.sum() for own in slices)
    found = search(errors_of(wrong, counts if is_counted else None), columns)
    p = exact_p(wrong.repeat(counts), ((a == 2) & (b == 1)).repeat(counts))
    assert (found.tried, found.paired_columns) == (tried, 4)
    assert found.hits[0].terms == ((0, 2), (1, 1))
    assert (found.hits[0].p, found.hits[0].adjusted_p) == approx((p, p * tried), rel=1e-4, abs=0)


@pytest.mark.parametrize("pair", [(0, 1), (1, 2), (0, 3), (2, 4)])
def test_columns_that_are_counted_together_give_each_pair_its_own_cases(pair):
    *codes, place = crossed(2, 3, 4, 5, 3, 10)
    members = (codes[pair[0]] == 1) & (codes[pair[1]] == 2)
    wrong = place < np.where(members, 6, 1)
    [hit] = search(errors_of(wrong), list(map(by_value, codes))).hits
    assert hit.terms == ((pair[0], 1), (pair[1], 2))
    assert hit.p == approx(exact_p(wrong, members), abs=1e-12)
    assert terms_found(errors_of(wrong, np.full(len(wrong), 2)), *codes) == [hit.terms]


def test_the_five_worst_come_in_order_with_holms_factors():
    value, place = crossed(40, 30)
    wrong = place < np.where(value < 7, 16 + value, 1)
    hits = search(errors_of(wrong), [by_value(value)]).hits
    assert [hit.terms for hit in hits] == [((0, worst),) for worst in (6, 5, 4, 3, 2)]
    assert [hit.adjusted_p / hit.p for hit in hits] == approx([40, 39, 38, 37, 36])


@pytest.mark.parametrize("values", [2, 12, 100])
def test_a_slice_is_found_just_when_its_p_passes_bonferronis_level(values):
    value, place = crossed(values, 40)
    outcomes = set()
    for errors in range(10, 22):
        wrong = place < np.where(value == 1, errors, 6)
        is_beyond_chance = bool(exact_p(wrong, value == 1) < 0.05 / values)
        assert terms_found(errors_of(wrong), value) == [((0, 1),)] * is_beyond_chance
        outcomes.add(is_beyond_chance)
    assert outcomes == {False, True}


def log_likelihood_ratio(wrong, members, counts):
    table = np.bincount(2 * members + wrong, counts).reshape(2, 2)
    return rel_entr(table, np.outer(table.sum(1), table.sum(0)) / table.sum()).sum()


@pytest.mark.parametrize(("paired", "margin"), [(12, np.log(144 / 24)), (2, 0)])
def test_a_pair_must_beat_its_column_by_the_log_of_how_many_more_pairs_there_are(paired, margin):
    a, b, wrong = crossed(12, 12, 2)
    column, pair = a == 0, (a == 0) & (b == 0)

    def counts_with(excess):
        errors = 1000 + 45 * column + excess * pair
        return np.where(wrong, errors, 10_000 - errors)

    def lead(counts):
        return np.subtract(*(log_likelihood_ratio(wrong, one, counts) for one in (pair, column)))

    enough = next(excess for excess in range(60, 300) if lead(counts_with(excess)) > margin)
    for excess, terms in ((enough - 1, ((0, 0),)), (enough, ((0, 0), (1, 0)))):
        errors = errors_of(wrong == 1, counts_with(excess))
        assert search(errors, [by_value(a, paired), by_value(b, paired)]).hits[0].terms == terms


def blocks(sizes, errors):
    """Each row's block, and whether it is among so many wrong rows of that block."""
    wrong = np.concatenate([np.arange(size) < own for size, own in zip(sizes, errors, strict=True)])
    return np.arange(len(sizes)).repeat(sizes), wrong


def test_a_slice_that_ranks_first_and_fails_its_test_does_not_end_the_search():
    block, wrong = blocks([10, 400, *[100] * 23], [10, 250, *[54] * 23])
    assert exact_p(wrong, block == 1) < 0.05 / 25 < exact_p(wrong, block == 0)
    assert terms_found(errors_of(wrong), block) == [((0, 1),)]


def test_the_only_slice_needs_no_correction():
    block, wrong = blocks([20, 9], [18, 1])
    [hit] = search(errors_of(wrong), [by_value(block)]).hits
    assert hit.adjusted_p == approx(exact_p(wrong, block == 0))


@pytest.mark.parametrize(("weight", "findings"), [(1, 3), (0.01, 2)])
def test_what_is_left_of_a_later_finding_must_be_worse_by_weight_too(weight, findings):
    block, wrong = blocks([200, 100, 200, 100, 4000], [180, 90, 150, 80, 200])
    errors = errors_of(wrong, np.where((block == 3) & wrong, weight, 1.0))
    columns = [by_value(np.isin(block, own), paired=0) for own in ([0, 1], [2], [1, 3])]
    found = [hit.terms for hit in search(errors, columns).hits]
    assert found == [((column, 1),) for column in range(findings)]


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_restatement_is_no_finding_but_a_second_cause_that_overlaps_is(is_weighted):
    a, b, place = crossed(6, 6, 20)
    wrong = place < np.where(a == 0, 18, np.where(b == 3, 14, 1))
    errors = errors_of(wrong, 1.0 + place % 2 if is_weighted else None)
    assert terms_found(errors, a, b, a // 2) == [((0, 0),), ((1, 3),)]


def test_a_range_explains_the_bins_on_its_fringe():
    value, place = crossed(12, 40)
    errors = errors_of(place < np.select([value == 0, value == 1], [38, 25], 1))
    terms = np.eye(12, dtype=bool)
    ranges = [Binned(value, terms, terms | np.eye(12, k=1, dtype=bool), 12)]
    assert len(terms_found(errors, value)) == 2
    assert [hit.terms for hit in search(errors, ranges).hits] == [((0, 0),)]
    assert np.array_equal(members_of(ranges, [(0, 3)]), value == 3)


def test_slices_that_are_single_clusters_are_passed_over_for_one_that_spans_many():
    cluster, place = crossed(100, 20)
    kind = np.where(cluster < 2, 0, 1 + place % 5)
    wrong = (cluster < 2) | np.where(kind == 1, (cluster + place) % 3 == 0, cluster % 10 == place)
    errors = errors_of(wrong, clusters=cluster)
    [hit] = search(errors, [by_value(cluster, paired=0), by_value(kind)]).hits
    assert hit.terms == ((1, 1),)
    assert hit.p == errors.survey_p(kind == 1) > exact_p(wrong, kind == 1)


def test_of_too_many_columns_the_worst_are_paired_and_all_pairs_are_corrected_for(monkeypatch):
    monkeypatch.setattr(slice_search, "_MAX_PAIRED", 2)
    *codes, place = crossed(2, 3, 4, 5, 10)
    wrong = place < np.where((codes[1] == 1) & (codes[3] == 2), 4, 1)
    said = []
    found = search(errors_of(wrong), list(map(by_value, codes)), lambda *one: said.append(one[1]))
    [hit] = found.hits
    assert (hit.terms, found.paired_columns, found.tried) == (((1, 1), (3, 2)), 2, 14 + 3 * 5)
    pairs = sum(one * other for one, other in combinations((2, 3, 4, 5), 2))
    assert hit.adjusted_p / hit.p == approx(14 + pairs)
    assert said[:5] == [0, 0.25, 0.5, 0.75, 0] and set(said[5:]) == {None}


@pytest.mark.parametrize(("rows", "columns"), [(0, 50), (10**6, 50), (10**7, 20), (10**9, 10)])
def test_fewer_columns_are_paired_in_a_longer_table(rows, columns):
    assert most_paired(rows) == columns


def test_with_no_slice_of_ten_cases_nothing_is_tried():
    for columns in ([], [by_value(np.arange(18) // 9)]):
        found = search(errors_of(np.arange(18) < 9), columns)
        assert (found.hits, found.tried) == ([], 0)
