import pytest

from tools.examples import follow, with_quotes


def followed(text, folder):
    (folder / "page.md").write_text(text)
    return with_quotes(text, follow(folder / "page.md", folder))


def test_each_block_of_output_gets_what_was_printed_before_it(tmp_path):
    page = (
        "Save this as `a.txt`:\n\n```csv\none\n\ntwo\n```\n\n```sh\ncat a.txt\n```\n\n"
        "<!-- paragraph 2 -->\n```text\n{}```\n\n```python\nx = 3\n```\n\n"
        "<!-- not run -->\n```python\nx = 4\n```\n\n```python\nprint(x)\n```\n\n```text\n{}```\n"
    )
    assert followed(page.format("old\n", "old\n"), tmp_path) == page.format("two\n", "3\n")


def test_a_refusal_is_quoted_where_the_page_expects_one(tmp_path):
    page = "<!-- fails -->\n```sh\ntransferbounds bound no_such_formula\n```\n\n```text\n```\n"
    assert "```text\ntransferbounds bound: " in followed(page, tmp_path)


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("```sh\ntransferbounds bound no_such_formula\n```", "no_such_formula"),
        ("```sh\nfalse\n```", "false"),
        ("<!-- fails -->\n```sh\ntrue\n```", "did not go as its page says"),
        ("```sh\necho one\n```\n\n<!-- paragraph 2 -->\n```text\n```", "more than was printed"),
    ],
)
def test_a_wrong_page_fails(page, message, tmp_path):
    with pytest.raises(RuntimeError, match=message):
        followed(page, tmp_path)
