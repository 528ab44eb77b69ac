#pragma once

#include <QComboBox>

namespace latentlens {

class Workspace;

/// Offers the per-sample scores after some entries of its own. Choosing one that is not there yet computes
/// it.
class ScoreBox : public QComboBox
{
public:
    /// The pattern makes an entry from a score's title.
    ScoreBox(Workspace &workspace, const QStringList &ownEntries, const QString &pattern);

    /// Empty for one of its own entries.
    std::string score() const { return currentData().toString().toStdString(); }
};

} // namespace latentlens
