def svg_of(pane):
    """The figure that "Copy plot" gives, until other options are chosen for it."""
    figure = pane.figure()
    return figure.draw(figure.usual_options(pane.store.state.shows_intervals)).svg
