"""One part of the report that fails does not cost the others."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from clusterreport.errors import is_fatal
from clusterreport.exhibits.blocks import Paragraph
from clusterreport.exhibits.text import code, join
from clusterreport.progress import LOGGER

P = ParamSpec("P")


def guarded(what: str) -> Callable[[Callable[P, Any]], Callable[P, Any]]:
    """If the function crashes, a notice that names `what` takes the place of its blocks.

    The notice leaves out the error's message, which may hold a path or a value of the data.
    """

    def decorate(build: Callable[P, Any]) -> Callable[P, Any]:
        @wraps(build)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> Any:
            try:
                return build(*args, **kwargs)
            except Exception as error:
                if is_fatal(error):
                    raise
                text = f"Missing here: {what}, because of a fault in the program ({type(error).__name__}). "
                remedy = ["To see the cause, run again with ", code("CLUSTERREPORT_STRICT=1"), "."]
                LOGGER.warning("The report lacks %s, because of a fault in the program: %r", what, error)
                return Paragraph(join(text, remedy), "failed")

        return wrapper

    return decorate
