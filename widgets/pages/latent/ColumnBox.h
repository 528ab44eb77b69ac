#pragma once

#include <QComboBox>

namespace latentlens {

class Workspace;

/// Offers the samples' columns after some entries of its own. Choosing a score that is not there yet computes
/// it.
class ColumnBox : public QComboBox
{
public:
    enum class Scores { Offered, LeftOut };

    /// The pattern makes an entry from a column's title.
    ColumnBox(Workspace &workspace, const QStringList &ownEntries, const QString &pattern,
              Scores scores = Scores::Offered);

    /// Empty for one of its own entries.
    std::string column() const { return currentData().toString().toStdString(); }

private:
    void offerColumns();

    Workspace &m_workspace;
    QString m_pattern;
    int m_fixedCount = 0;
};

} // namespace latentlens
