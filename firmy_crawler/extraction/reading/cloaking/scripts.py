"""Works out the strings that a short script builds, without running it."""

import re

LONGEST_SCRIPT = 2500  # cloaking scripts are short; a longer one is a program, and what it holds is not shown
STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_TOKEN = re.compile(rf"{STRING}|[\w$]+|\+=|\S")
_CODES = re.compile(r"(?:String\.)?fromCharCode\(([\d,\s]+)\)")
_JOINED = re.compile(rf"\[((?:\s*(?:{STRING})\s*,?)++)\s*\](\.reverse\(\))?\.join\(({STRING})\)")
_ESCAPE = re.compile(r"\\x([0-9a-fA-F]{2})|\\u([0-9a-fA-F]{4})|\\(.)")
_ARRAY = re.compile(rf"([\w$]+)\s*=\s*(\[(?:\s*(?:{STRING})\s*,?)++\s*\])\s*[;,\n]")
_TEMPLATE = re.compile(r"`([^`']*)`")
_REPLACED = re.compile(rf"({STRING})\.replace(?:All)?\(({STRING}),\s*({STRING})\)")
_NEXT_WRITE = re.compile(r"\);?\s*document\.write\(")


def strings_of(script: str) -> list[str]:
    """Its strings, with those that it adds, joins or writes in turn as one."""
    for name, array in _ARRAY.findall(script)[:4]:
        for index, string in enumerate(re.findall(STRING, array)[:8]):
            script = script.replace(f"{name}[{index}]", string, 2)
        script = script.replace(f"{name}.join", f"{array}.join", 2).replace(f"{name}.reverse", f"{array}.reverse", 2)
    script = _TEMPLATE.sub(lambda text: "'" + re.sub(r"\$\{([^{}]*)\}", r"'+\1+'", text[1]) + "'", script)
    script = _JOINED.sub(_joined, _CODES.sub(_from_codes, _NEXT_WRITE.sub("+", script)))
    return _sums(_REPLACED.sub(lambda call: call[1].replace(call[2][1:-1] or "\0", call[3][1:-1], 4), script))


def _sums(script: str) -> list[str]:
    variables: dict[str, str] = {}
    sums: list[str] = []
    target = previous = ""
    for token in _TOKEN.findall(script.replace("\n", " ; ") if ";" not in script else script):
        is_string = token[0] in "'\""
        if is_string or token in variables:
            value = unescaped(token[1:-1]) if is_string else variables[token]
            if previous in ("+", "+=") and sums:
                sums[-1] = (sums[-1] + value)[:LONGEST_SCRIPT]
            else:
                sums.append(value)
        elif token in ("=", "+="):
            target = previous
        elif token in (";", ",", "var", "let", "const") and target and sums:
            variables[target], target = sums[-1], ""
        previous = token
    return sums


def _joined(array: re.Match[str]) -> str:
    strings = [string[1:-1] for string in re.findall(STRING, array[1])]
    return repr(array[3][1:-1].join(strings[::-1] if array[2] else strings))


def _from_codes(call: re.Match[str]) -> str:
    return repr("".join(chr(int(code)) for code in re.findall(r"\d{1,3}", call[1])))


def unescaped(string: str) -> str:
    return _ESCAPE.sub(lambda code: code[3] or chr(int(code[1] or code[2], 16)), string)
