#pragma once

#include "core/store/Verdicts.h"
#include "widgets/common/Theme.h"

#include <array>

namespace latentlens {

/// Each verdict has a shape of its own, so that none is told by colour alone.
struct VerdictLook
{
    Verdict verdict;
    const char *icon;
    Theme::Role colour;
    Qt::Key key;
};

inline constexpr auto verdictLooks = std::to_array<VerdictLook>({
    {Verdict::RealFailure, "check", Theme::Role::AccentText, Qt::Key_R},
    {Verdict::InvalidImage, "invalid", Theme::Role::Warning, Qt::Key_I},
    {Verdict::WrongLabel, "tag", Theme::Role::Danger, Qt::Key_W},
    {Verdict::Unsure, "unsure", Theme::Role::Muted, Qt::Key_U},
});

/// Not for None.
inline const VerdictLook &lookOf(Verdict verdict)
{
    return verdictLooks[int(verdict) - 1];
}

} // namespace latentlens
