#include "core/store/RunKey.h"

#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/store/Checksums.h"

namespace latentlens {

Run describeRun(const std::string &analysis, const Json &inputs)
{
    // Raise this when a change of ours alters results, so that stored ones are not reused.
    constexpr const char *methodRevision = "1";
    const std::string record = jsonText(inputs);
    return {Hasher().addField(methodRevision).addField(analysis).addField(record).finishHex(), analysis,
            record};
}

bool readStoredRun(Project &project, const Run &run, const std::function<void(const Run &)> &read)
{
    const std::optional<Run> stored = project.findRun(run.key);
    if (!stored)
        return false;
    try {
        verifyChecksums(stored->folder);
        read(*stored);
        return true;
    } catch (const Error &) {
        if (project.isWritable())
            project.forgetRun(run.key);
        return false;
    }
}

} // namespace latentlens
