"""Derives a command's options from a function of the library, so that each is declared once.

The library takes values that a shell cannot give, such as a DataFrame or a list. Each parameter's
annotation is narrowed to what a shell can give, and its help is its entry under `Args:`.
"""

import csv
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import docstring_parser
from cyclopts import Parameter, Token


def _alternatives(annotation: Any) -> Iterator[Any]:
    """The members of a union, without the wrappers that validate them."""
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif origin in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    else:
        yield annotation


def _is_a(annotation: Any, base: type | UnionType) -> bool:
    cls = get_origin(annotation) or annotation
    return isinstance(cls, type) and issubclass(cls, base)


def _is_list(annotation: Any) -> bool:
    """A DataFrame can be iterated too, but does not say what its items are."""
    return _is_a(annotation, Iterable) and bool(get_args(annotation))


def _items(_: type, tokens: Sequence[Token]) -> list[str]:
    """Splits at commas. An item that holds a comma is put in double quotes, as in a CSV file."""
    items = []
    for token in tokens:
        if token.value.startswith("--"):
            raise ValueError("Give a value before the next option.")
        items += next(csv.reader([token.value], skipinitialspace=True), [])
    return [item for item in items if item]


def _whole_numbers(annotation: type, tokens: Sequence[Token]) -> list[int]:
    try:
        return [int(item) for item in _items(annotation, tokens)]
    except ValueError:
        raise ValueError("Write whole numbers with commas between them, such as 64,16.") from None


def _whole_number(_: type, tokens: Sequence[Token]) -> int:
    """Cyclopts would round 2.5 in silence."""
    try:
        return int(tokens[-1].value)
    except ValueError:
        raise ValueError(f"Write a whole number, not {tokens[-1].value!r}.") from None


def _text(_: type, tokens: Sequence[Token]) -> str:
    """Cyclopts would read "none" as None, but a column or a file may have that name."""
    return tokens[-1].value


def _shell_type(parameter: inspect.Parameter) -> tuple[Any, Parameter]:
    """The type under which a shell gives this parameter, or None if it cannot; and its parser."""
    types = list(_alternatives(parameter.annotation))
    lists = [each for each in types if _is_list(each)]
    choices = [choice for each in types if get_origin(each) is Literal for choice in get_args(each)]
    if parameter.name.endswith("_range"):
        return tuple[float, float], Parameter(metavar="LOW HIGH")
    if lists and list(_alternatives(get_args(lists[0])[0])) == [int]:
        return list[int], Parameter(converter=_whole_numbers, metavar="N,N")
    if lists and parameter.kind is parameter.KEYWORD_ONLY:
        # An item may be a negative number, as in `--missing -9,-99`.
        return list[str], Parameter(converter=_items, metavar="A,B", allow_leading_hyphen=True)
    if any(_is_a(each, PathLike) for each in types):
        return str, Parameter(converter=_text, metavar="PATH")
    if str in types:
        return str, Parameter(converter=_text, metavar="NAME")
    if choices:
        return Literal[tuple(choices)], Parameter()
    if bool in types and parameter.default is True:
        return bool, Parameter(negative=f"--no-{parameter.name.replace('_', '-')}")
    if bool in types:
        return bool, Parameter()
    if float in types:
        return float, Parameter(metavar="NUMBER")
    if int in types:
        return int, Parameter(converter=_whole_number, metavar="N")
    return None, Parameter()


def _for_the_shell(parameter: inspect.Parameter, help_text: str) -> inspect.Parameter | None:
    annotation, parser = _shell_type(parameter)
    if annotation is None:
        return None
    default = parameter.default
    if default is not parameter.empty and not isinstance(default, str | int | float):
        # Cyclopts checks the default against the type. The library never sees this one.
        annotation, default = annotation | None, None
    described = Parameter(help=help_text, show_default=default is not None and default is not False)
    is_option = parameter.kind is parameter.KEYWORD_ONLY
    return parameter.replace(
        annotation=Annotated[annotation, parser, described],
        default=default,
        kind=parameter.KEYWORD_ONLY if is_option else parameter.POSITIONAL_ONLY,
    )


def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function, eval_str=True).parameters
    return {name: each for name, each in parameters.items() if each.kind is not each.VAR_KEYWORD}


def _help_texts(function: Callable[..., Any]) -> dict[str, str]:
    docstring = docstring_parser.parse(
        inspect.getdoc(function) or "", docstring_parser.Style.GOOGLE
    )
    return {each.arg_name: " ".join((each.description or "").split()) for each in docstring.params}


def with_options_of(
    library_function: Callable[..., Any], command: Callable[..., Any]
) -> Callable[..., Any]:
    """The command, with the library function's parameters in place of its `**options`.

    A parameter that the command names itself replaces the library's, and so does its help if the
    command has one. The command is called with keywords alone, and only with those that the user
    gave, so the defaults stay the library's.
    """
    help_texts = _help_texts(library_function) | _help_texts(command)
    wanted = _parameters(library_function) | _parameters(command)
    converted = [_for_the_shell(each, help_texts.get(name, "")) for name, each in wanted.items()]
    parameters = [each for each in converted if each is not None]
    signature = inspect.Signature(sorted(parameters, key=lambda each: each.kind))

    def call(*values: Any, **named: Any) -> Any:
        return command(**signature.bind(*values, **named).arguments)

    call.__name__, call.__doc__ = command.__name__, command.__doc__
    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()}
    return call
