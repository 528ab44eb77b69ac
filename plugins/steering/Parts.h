#pragma once

#include "core/analyses/Result.h"

#include <optional>

namespace latentlens::steering {

/// A result in views of one screen each: one for each group size, and then the sweep.
class Parts
{
public:
    Parts() = default;
    explicit Parts(Result whole);

    const std::vector<std::string> &titles() const { return m_titles; }
    int sweepView() const { return int(m_titles.size()) - 1; }
    bool isSaturated() const { return m_isSaturated; }
    /// Nothing if it is the one in use.
    std::optional<double> betterThreshold() const { return m_betterThreshold; }

    /// With a group's name, the scatter and the pictures are that group's alone.
    Result view(int index, const std::string &group = {}) const;

private:
    Result figuresOf(int index, const std::string &group) const;

    Result m_whole;
    std::vector<std::string> m_titles;
    std::vector<std::vector<std::string>> m_groupsOfPictures;
    bool m_isSaturated = false;
    std::optional<double> m_betterThreshold;
};

} // namespace latentlens::steering
