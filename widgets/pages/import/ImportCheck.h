#pragma once

#include "core/analyses/Analysis.h"
#include "core/base/Error.h"
#include "widgets/common/ImageStrip.h"

#include <optional>

namespace latentlens {

class Dataset;

/// What analyze --dry-run finds, as far as it got, with what only the dialog shows.
struct ImportCheck
{
    using Suggestions = QList<std::pair<QString, QString>>;

    std::optional<Error> error;
    std::vector<Finding> findings;
    std::vector<Scalar> facts;
    Table classes;
    Table skipped;
    QList<ImageStrip::Item> modelView;
    Suggestions layers;
    Suggestions outputs;
};

/// Sets that were listed for an earlier check, by path.
using Listings = std::map<std::filesystem::path, std::shared_ptr<const Dataset>>;

/// Blocks, so call it in the background.
ImportCheck checkImport(const Arguments &arguments, Listings &listings, Progress &progress);

inline constexpr int modelViewCount = 8;

} // namespace latentlens
