// Clang 22 crashes on a structured binding of a tuple in OpenCL: it asks the hidden reference for the type as
// written, which that variable lacks. No hook comes between making and checking it, so the linker's --wrap
// sends the check through here.
#include <clang/Sema/Sema.h>

#define CHECK_VARIABLE "_ZN5clang4Sema32CheckCompleteVariableDeclarationEPNS_7VarDeclE"

namespace clptx {

void checkVariableInClang(clang::Sema &sema, clang::VarDecl &variable) __asm__("__real_" CHECK_VARIABLE);
void checkVariable(clang::Sema &sema, clang::VarDecl &variable) __asm__("__wrap_" CHECK_VARIABLE);

void checkVariable(clang::Sema &sema, clang::VarDecl &variable) {
  if (!variable.getTypeSourceInfo())
    variable.setTypeSourceInfo(
        sema.Context.getTrivialTypeSourceInfo(variable.getType(), variable.getLocation()));
  checkVariableInClang(sema, variable);
}

} // namespace clptx
