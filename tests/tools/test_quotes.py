import pytest

from tools.quotes import numbers, with_numbers


def test_a_limit_is_rounded_up_and_an_estimate_to_the_nearest(tmp_path):
    (tmp_path / "numbers.csv").write_text("study,name,text\nsome_study,frozen,1.5%\n")
    (tmp_path / "quoted/page/run").mkdir(parents=True)
    certificate = '{"upper": 0.8741, "estimate": 0.8741, "loss": "error"}'
    (tmp_path / "quoted/page/run/certificate.json").write_text(certificate)
    assert numbers(tmp_path) == {
        "some_study.frozen": "1.5%",
        "page.run.upper": "87.5%",
        "page.run.estimate": "87.4%",
    }


def test_a_phrase_gets_its_numbers_across_a_line_break():
    text = "Of 20, it fell from 21.9% to\n  8.2%. That is 8.2%."
    values = {"a.before": "9%", "a.after": "1,000.25"}
    wanted = "Of 20, it fell from 9% to\n  1,000.25. That is 8.2%."
    assert with_numbers(text, "fell from {a.before} to {a.after}", values) == wanted


@pytest.mark.parametrize("text", ["It rose to 3.", "It fell to 3, and then fell to 2."])
def test_a_phrase_must_stand_once(text):
    with pytest.raises(ValueError, match="times in its page"):
        with_numbers(text, "fell to {a.after}", {"a.after": "1"})
