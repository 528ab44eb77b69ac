#pragma once

#include "core/store/Verdicts.h"
#include "widgets/common/Theme.h"

#include <array>

namespace latentlens {

/// Each verdict has a shape of its own, so that none is told by colour alone.
struct VerdictLook
{
    CaseVerdict verdict;
    const char *icon;
    Theme::Role colour;
    Qt::Key key;
};

inline constexpr auto verdictLooks = std::to_array<VerdictLook>({
    {CaseVerdict::RealFailure, "check", Theme::Role::AccentText, Qt::Key_R},
    {CaseVerdict::InvalidImage, "invalid", Theme::Role::Warning, Qt::Key_I},
    {CaseVerdict::WrongLabel, "tag", Theme::Role::Danger, Qt::Key_W},
    {CaseVerdict::Unsure, "unsure", Theme::Role::Muted, Qt::Key_U},
});

/// Not for None.
inline const VerdictLook &lookOf(CaseVerdict verdict)
{
    return verdictLooks[int(verdict) - 1];
}

} // namespace latentlens
