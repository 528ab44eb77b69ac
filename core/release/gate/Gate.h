#pragma once

#include "core/release/Release.h"
#include "core/release/gate/Rules.h"

namespace latentlens {

/// One rule on one set or class.
struct RuleOutcome
{
    enum class Status { Passed, Failed, Undefined };

    Rule rule; ///< A rule for each class gives one outcome for each, with the scope OneClass.
    double value = undefined;
    std::string detail;   ///< Why there is no value, or some of the samples at fault.
    int output = noClass; ///< Which class it is, since names may repeat.

    Status status() const;
};

/// A class's own limit takes the place of the same key for each class. A set without max-skipped may leave
/// out nothing. The baseline may be null.
std::vector<RuleOutcome> applyRules(std::span<const Rule> rules, const Release &release,
                                    const Release *baseline, const Arguments &machine, Context &context);

/// The text of a rules file whose limits lie a little short of the release's own figures.
std::string draftRules(const Release &release, Progress &progress);

} // namespace latentlens
