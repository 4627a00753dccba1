// Keeps from Clang's IR generator the expressions of queue_t, clk_event_t and reserve_id_t on which it crashes.
//
// It takes these types for pointers, which on spir64 they are not. So a 0 that becomes a queue gets the conversion that
// an initialiser has, handles are compared as integers, and reinterpreting bits is refused. Clang's CLK_NULL_EVENT and
// CLK_NULL_RESERVE_ID do just that, so the prelude makes them calls.
#pragma once

namespace clang {
class Decl;
}  // namespace clang

namespace weft::compiler {

void mend_opaque_values(clang::Decl& declaration);

}  // namespace weft::compiler
