#pragma once

#include "plugins/relations/model/Relation.h"

namespace latentlens::relations {

/// "G", "x[3]" or "grid[1,2]".
std::string describe(Place place, const Signature &signature);
/// "shift eta cyclically by 1 along x" or "G → 2 G, F → 2 F".
std::string describe(const Relation &relation, const Signature &signature);

/// What a part changes, whatever its amount: "shift of eta along x", "factor of G".
std::string attributeOf(const Move &move, const Signature &signature);
std::string attributeOf(const Term &term, const Signature &signature);

} // namespace latentlens::relations
