"""How a page or an endpoint asks for the greenhouse."""

from typing import Annotated, cast

from fastapi import Depends, Request

from greenhouse_inspector.console.greenhouse import Greenhouse


def _of(request: Request) -> Greenhouse:
    return cast(Greenhouse, request.app.state.greenhouse)


Here = Annotated[Greenhouse, Depends(_of)]
