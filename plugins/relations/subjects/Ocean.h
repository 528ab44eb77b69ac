#pragma once

#include "plugins/relations/subjects/Subject.h"

namespace latentlens::relations {

/// The paper's example: the kinetic energy of geostrophic flow at each time step, from the sea level
/// eta[t,y,x], the coordinates t, y and x, gravity G and the Coriolis parameter F.
class Ocean : public Subject
{
public:
    static constexpr const char *cyclicName = "ocean";
    /// The faulty version, which leaves out the differences across the grid's edges.
    static constexpr const char *noncyclicName = "ocean-noncyclic";

    explicit Ocean(bool isCyclic);

    Samples draw(int count, std::uint64_t seed, Progress &progress) const override;

protected:
    std::vector<Output> compute(std::span<const Sample> samples, Progress &progress) override;

private:
    Output energy(const Sample &sample) const;

    bool m_isCyclic;
};

} // namespace latentlens::relations
