"""Have numba optimise a kernel and its subroutines together, once.

Left alone, it optimises each subroutine and turns it into machine code, then does so again inside
its caller, and its caller's caller. Only the kernel's own copy is ever run.
"""

from typing import Any

import numba
from numba.core import codegen, compiler

# This leans on numba's internals, so a release that it has not been tested with compiles as usual.
_NEWEST_TESTED = (0, 68)


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is kept as it was written, to be linked into its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _SubroutineCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library = _LinkOnlyLibrary(state.targetctx.codegen(), function.__qualname__)
        state.flags.no_compile = True
        result = super().compile_extra(function)
        # There is no machine code to enter, but callers find a function by its entry point, which
        # must be a built-in of its own.
        entry_point = object().__sizeof__
        result.target_context.insert_user_function(entry_point, result.fndesc, [result.library])
        return result._replace(entry_point=entry_point)


def subroutine_pipeline() -> Any:
    """Return the `pipeline_class` for a function that only kernels call."""
    is_tested = numba.version_info.short <= _NEWEST_TESTED
    return _SubroutineCompiler if is_tested else compiler.Compiler
