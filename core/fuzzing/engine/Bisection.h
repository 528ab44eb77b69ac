#pragma once

#include "core/data/transforms/Transformations.h"

namespace latentlens {

/// Finds the mildest severity at which a recipe still fails, for one step after another from the last. The
/// recipe without its last step is known to pass. Any other step may turn out not to be needed.
class Bisection
{
public:
    explicit Bisection(Recipe failing)
        : m_recipe(std::move(failing))
        , m_step(int(m_recipe.size()) - 1)
    {
        settle();
    }

    bool isDone() const { return m_step < 0; }

    Recipe trial() const
    {
        Recipe recipe = m_recipe;
        recipe[m_step].severity = middle();
        std::erase_if(recipe, [](Step step) { return step.severity == 0; });
        return recipe;
    }

    void learn(bool trialFails)
    {
        if (trialFails)
            m_recipe[m_step].severity = middle();
        else
            m_passing = middle();
        settle();
    }

private:
    std::uint8_t middle() const { return std::uint8_t((m_passing + m_recipe[m_step].severity) / 2); }

    void settle()
    {
        while (m_step >= 0 && m_passing + 1 >= m_recipe[m_step].severity) {
            --m_step;
            m_passing = -1;
        }
    }

    Recipe m_recipe;
    int m_step;
    int m_passing = 0; ///< The highest severity of this step that is known to pass.
};

} // namespace latentlens
