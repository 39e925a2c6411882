"""YAML files that users write, with errors that name the file, the line and the key."""

from pathlib import Path
from typing import Any

import yaml

from wiki_attention.base.errors import UsageError
from wiki_attention.base.settings import KeyPath, Settings, SettingsError, read_settings

MAX_YAML_BYTES = 8 * 2**20
MAX_YAML_DEPTH = 20


class YamlFile:
    """A parsed file. Every scalar stays text, so that `1984`, `No` and `007` can be titles."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[KeyPath, int] = {}
        try:
            if path.stat().st_size > MAX_YAML_BYTES:
                raise UsageError(f"{path}: larger than the limit of {MAX_YAML_BYTES >> 20} MB")
            self.content = self._read(path.read_bytes())
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = _hint(str(error.problem), path.read_bytes())
            raise UsageError(f"{path}, line {line}: not valid YAML: {error.problem}{hint}") from None
        except yaml.reader.ReaderError as error:
            raise UsageError(f"{path}, byte {error.position}: not UTF-8 text; save it as UTF-8") from None

    def _read(self, content: bytes) -> dict[str, Any]:
        depth = 0
        for event in yaml.parse(content, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_YAML_DEPTH or isinstance(event, yaml.AliasEvent):
                cause = "nested too deeply" if depth > MAX_YAML_DEPTH else "aliases (*name) are not supported"
                raise UsageError(f"{self.path}, line {getattr(event.start_mark, 'line', 0) + 1}: {cause}")
        root = yaml.compose(content, yaml.CBaseLoader)
        if root is not None and not isinstance(root, yaml.MappingNode):
            raise UsageError(f"{self.path}: expected lines of `key: value`")
        return {} if root is None else self._value(root, ())

    def _value(self, node: yaml.Node, path: KeyPath) -> Any:
        self._lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*path, number)) for number, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        mapping = {}
        for key, item in node.value:
            inner, line = (*path, str(key.value).lower()), key.start_mark.line + 1
            if inner in self._lines:
                raise UsageError(f"{self.path}, line {line}: {key.value!r} is already on line {self._lines[inner]}")
            self._lines[inner] = line
            mapping[str(key.value)] = self._value(item, inner)
        return mapping

    def place(self, path: KeyPath) -> str | None:
        """Name the file and line of a key. None if the file does not have it."""
        line = self._lines.get(tuple(key.lower() if isinstance(key, str) else key for key in path))
        return None if line is None else f"{self.path}, line {line}"

    def read(self, kind: type[Settings]) -> Settings:
        """Make the dataclass `kind` from the file's settings."""
        try:
            return read_settings(kind, self.content)
        except SettingsError as error:
            lines = (f"{self.place(keys) or self.path}: {cause}" for keys, cause in error.explained())
            raise UsageError("\n".join(lines)) from None


def _hint(problem: str, content: bytes) -> str:
    """Guess the cause behind a parser's complaint."""
    causes = {
        "remove the ``` lines": b"```" in content,
        "it holds a no-break space; type a plain one": b"\xc2\xa0" in content,
        "put text with backslashes in single quotes": "escape" in problem or "hexdecimal" in problem,
        "put a URL that holds {project} in quotes": b"{project}" in content and "expected ','" in problem,
        "indent with spaces, not tabs": b"\t" in content,
    }
    return next((f" ({advice})" for advice, applies in causes.items() if applies), "")
