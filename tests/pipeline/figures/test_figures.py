"""Figures in print: their size, their fonts, their labels, and how they look in grey."""

import re
from itertools import combinations, product

import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from transferbounds import InputError
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots import charts
from transferbounds.pipeline.figures.plots.lettering import faults
from transferbounds.pipeline.figures.plots.page import draw_page
from transferbounds.pipeline.figures.plots.style import LOOKS, RC
from transferbounds.pipeline.figures.specs.figures import Curves, Heatmap, Intervals, PanelSpec

LONG = "a label that a user wrote without a thought for its length, costing $5 or $6"


@pytest.fixture(autouse=True)
def styled():
    with rc_context(RC):
        yield


def page(*panels, learners=("frozen", "scratch"), places=(1, 2), width="auto", apart=1, names=None):
    rows = [
        {"learner": name, "labels": n, "replicate": 0, "value": (1 + apart * i) / (9 + j)}
        for i, name in enumerate(learners)
        for j, n in enumerate(places)
    ]
    measured = pd.DataFrame(rows).assign(quantity="risk", role="truth")
    data = StudyData(measured, pd.DataFrame(), [], [], [], names or {})
    return draw_page(panels, data, caption="A caption.", width=width, columns=6)


def curve(**settings):
    return Curves(**{"x": "labels", "series": {"by": "learner"}} | settings), charts.curves


@pytest.mark.parametrize(
    ("count", "width", "inches"),
    [(1, "auto", 3.25), (1, "two", 6.75), (2, "auto", 6.75), (2, "one", 3.25)],
)
def test_a_figure_is_a_column_wide_or_two(count, width, inches):
    figure = page(*[curve()] * count, width=width).figure
    assert figure.get_figwidth() == inches
    assert not figure.texts and len(figure.legends) == 1


def test_long_words_crowded_ticks_and_a_colour_bar_all_fit():
    def own(spec, data, axes):
        axes.bar([f"category {i}" for i in range(9)], range(9), label="a plugin's bars")
        axes.twinx().set_ylabel("its second axis")

    drawn = page(
        curve(title=LONG, xlabel=LONG, ylabel=LONG, xscale="linear"),
        (Intervals(series={"over": "labels"}, title="w" * 80), charts.intervals),
        (Heatmap(x="labels", y="learner", of={"measured": {"labels": 10_000}}), charts.heatmap),
        (PanelSpec(), own),
        learners=("frozen", LONG),
        places=(10_000, 20_000, 90_000),
    )
    drawn.figure.draw_without_rendering()
    assert faults(drawn.figure) == []


def test_a_collision_and_a_cut_are_found():
    figure = Figure((2, 2))
    axes = figure.add_axes((0.3, 0.3, 0.6, 0.6), xticks=[0.4, 0.5], yticks=[])
    axes.set_xticklabels(["first name", "second name"])
    axes.set_title(LONG)
    figure.draw_without_rendering()
    assert faults(figure) == [f"{LONG!r} is cut off.", "'first name' touches 'second name'."]


def test_series_differ_without_colour_and_a_colour_means_one_thing():
    learners = ["frozen", "scratch", "guess", "invalid", "mine", "yours", "theirs"]
    last = {"measured": {"learner": learners[-2:]}, "by": "learner"}
    first, second = page(curve(), curve(series=last), learners=learners).figure.axes
    assert len({line.get_marker() for line in first.lines}) == len(learners)
    colours = {line.get_label(): line.get_color() for line in first.lines}
    assert len(set(colours.values())) == len(learners)
    assert all(colours[line.get_label()] == line.get_color() for line in second.lines)
    assert all(a.colour != b.colour for a, b in combinations(set(LOOKS.values()), 2))


def test_panels_share_a_legend_only_if_it_is_true_of_both():
    solid, dotted = (curve(series={"by": "learner", "style": s}) for s in ("solid", "dotted"))
    assert len(page(solid, dotted).figure.legends) == 2


def legend_of(drawn):
    (legend,) = drawn.figure.legends
    return [text.get_text() for text in legend.texts]


def test_a_legend_has_words_and_a_study_may_give_its_own():
    drawn = page(curve(), learners=("t_erm", "scratch", "my_own"), names={"scratch": "alone"})
    assert legend_of(drawn) == ["with transfer (T-ERM)", "alone", "my own"]


def test_a_curve_that_lies_under_another_is_drawn_wider():
    under, over = page(curve(), apart=0).figure.axes[0].lines
    assert under.get_linewidth() > over.get_linewidth() + 1
    assert under.get_markersize() > over.get_markersize() + 1
    lower, upper = page(curve()).figure.axes[0].lines
    assert lower.get_linewidth() == upper.get_linewidth()


def test_two_bounds_of_a_panel_never_share_a_colour():
    rivals = ["pentina_lampert", "amit_meir", "pacoh", "guan_lu", "zakerinia", "nested_kl"]
    versions = [
        *product(["galanti_thm8", "galanti_thm12"], ["printed", "sound"]),
        *product(["pac_bayes_network"], ["random", "learned"]),
        *product(rivals, ["sound"]),
    ]
    rows = [
        {"bound": bound, "variant": variant, "labels": n, "value": index + 1 / n}
        for index, (bound, variant) in enumerate(versions)
        for n in (1, 2)
    ]
    bounds = pd.DataFrame(rows).assign(replicate=0, quantity="risk", status="informative")
    data = StudyData(pd.DataFrame(), bounds, [], [], [])
    drawn = draw_page([curve(series={"bounds": {}})], data, caption="-", width="two", columns=1)
    assert len({line.get_color() for line in drawn.figure.axes[0].lines}) == len(versions)
    assert {"Theorem 8, as published", "Amit and Meir", "Guan and Lu"} < set(legend_of(drawn))


def test_fonts_are_embedded_and_none_is_of_type_3(tmp_path):
    page(curve(ylabel="δ and 10⁻⁶")).figure.savefig(tmp_path / "figure.pdf")
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert re.search(rb"/MediaBox \[ 0 0 234 ", pdf)


def test_a_label_that_starts_with_an_underscore_keeps_its_place_in_the_legend():
    panel = curve(series={"label": "_mine"}, lines={"at": 1, "label": "_line"})
    (legend,) = page(panel, learners=["frozen"]).figure.legends
    assert [text.get_text().strip("\u200b") for text in legend.texts] == ["_mine", "_line"]


def test_curves_against_a_column_with_no_values_are_explained():
    with pytest.raises(InputError, match="No row of the figure has a value of `labels`"):
        page(curve(), places=[None])
