#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name.
/// A line of a registry: what that function returns. Its own file defines it in namespace latentlens, and
/// needs no header. The list itself must stand outside any anonymous namespace.
#define LATENTLENS_ENTRY(Type, function)                                                                     \
    [] {                                                                                                     \
        extern Type function();                                                                              \
        return function();                                                                                   \
    }()
// NOLINTEND(bugprone-macro-parentheses)
