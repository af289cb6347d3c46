"""The line of the user's Python from which a piece of a scenario came."""

import inspect
import linecache
from dataclasses import dataclass

from ..errors import BuilderError


@dataclass(frozen=True)
class Site:
    file: str
    line: int

    @classmethod
    def of_caller(cls) -> "Site":
        frame = inspect.currentframe()
        assert frame is not None
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        return cls(frame.f_code.co_filename, frame.f_lineno)

    def error(self, message: str) -> BuilderError:
        code = linecache.getline(self.file, self.line).strip()
        return BuilderError(f"{self.file}:{self.line}: {message}\n  {code}".rstrip(), self.file, self.line, 0, message)


def mistake(message: str) -> BuilderError:
    """For the line that is running now."""
    return Site.of_caller().error(message)
