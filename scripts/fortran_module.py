"""Prints the Fortran module for the C interface, so that the two cannot differ.

After a change to the header:
    python3 scripts/fortran_module.py include/tilefft.h > compat/fortran/tilefft.f90
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SCALARS = {
    "int": "integer(c_int)",
    "tilefft_status": "integer(c_int)",
    "size_t": "integer(c_size_t)",
    "int64_t": "integer(c_int64_t)",
    "uint64_t": "integer(c_int64_t)",
    "double": "real(c_double)",
    "char": "character(kind=c_char)",
}

OPENING = """\
! The Fortran 2018 interface to tilefft. Its names are those of tilefft.h, which describes them.
! scripts/fortran_module.py writes this file from that header.
module tilefft
  use, intrinsic :: iso_c_binding
  implicit none
"""

CLOSING = """\
contains

  ! The text at a C pointer, such as that of tilefft_last_error.
  function tilefft_string(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)

    interface
      function strlen(start) bind(c)
        import
        type(c_ptr), value :: start
        integer(c_size_t) :: strlen
      end function
    end interface

    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(' ', size(letters)))
  end function
end module"""


class Declaration(NamedTuple):
    """A parameter, a field, or a function's result."""

    base: str
    name: str
    pointers: int
    is_const: bool
    is_array: bool

    @staticmethod
    def parse(text: str) -> "Declaration":
        base, name = (word for word in re.findall(r"\w+", text) if word != "const")
        return Declaration(base, name, text.count("*"), text.startswith("const"), "[]" in text)

    def value_type(self) -> str:
        return "type(c_ptr)" if self.pointers else SCALARS[self.base]

    def as_parameter(self, structs: list[str]) -> str:
        """C may take NULL for what it only reads, so those are optional."""
        intent = "intent(in), optional" if self.is_const else "intent(inout)"
        if self.base in structs:
            # Given intent(in), gfortran assumes that nothing is written through its pointers.
            return f"type({self.base}){', optional' if self.is_const else ''} :: {self.name}"
        if self.base in SCALARS and (self.pointers or self.is_array):
            is_list = self.is_const or self.is_array or self.base == "char"
            return f"{SCALARS[self.base]}, {intent} :: {self.name}{'(*)' if is_list else ''}"
        return f"{self.value_type()}, {intent if self.pointers == 2 else 'value'} :: {self.name}"


def wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return " &\n".join(textwrap.wrap(line, 98, subsequent_indent=indent))


def constants(enumerators: str) -> Iterator[str]:
    value = -1
    for enumerator in enumerators.split(","):
        name, _, given = enumerator.partition("=")
        value = int(given) if given else value + 1
        yield f"  integer(c_int), parameter :: {name.strip()} = {value}"


def derived_type(name: str, fields: str) -> Iterator[str]:
    yield f"  type, bind(c) :: {name}"
    for field in (Declaration.parse(text.strip()) for text in fields.split(";")[:-1]):
        yield f"    {field.value_type()} :: {field.name} = {'c_null_ptr' if field.pointers else 0}"
    yield "  end type\n"


def procedure(head: str, listed: str, structs: list[str]) -> Iterator[str]:
    result = Declaration.parse(head)
    parameters = [Declaration.parse(text.strip()) for text in listed.split(",") if text != "void"]
    kind = "subroutine" if result.base == "void" and not result.pointers else "function"
    yield wrapped(f"    {kind} {result.name}({', '.join(p.name for p in parameters)}) bind(c)")
    yield "      import"
    for parameter in parameters:
        yield f"      {parameter.as_parameter(structs)}"
    if kind == "function":
        yield f"      {result.value_type()} :: {result.name}"
    yield f"    end {kind}"


def module(header: str) -> Iterator[str]:
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    yield OPENING
    for enumerators in re.findall(r"enum[\w ]*\{(.*?)\}", code, re.DOTALL):
        yield from constants(enumerators)
    yield ""
    structs = dict(re.findall(r"struct (\w+) \{(.*?)\}", code, re.DOTALL))
    for name, fields in structs.items():
        yield from derived_type(name, fields)
    yield "  interface"
    for head, listed in re.findall(r"^([\w* ]+)\((.*?)\);", code, re.DOTALL | re.MULTILINE):
        yield from procedure(head, listed, list(structs))
    yield "  end interface\n"
    yield CLOSING


if __name__ == "__main__":
    print(*module(Path(sys.argv[1]).read_text(encoding="utf-8")), sep="\n")
