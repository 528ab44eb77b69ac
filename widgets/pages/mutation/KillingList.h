#pragma once

#include "widgets/pages/mutation/MutantSamples.h"

#include <QAbstractListModel>

namespace latentlens {

class Workspace;

/// The inputs that kill a mutant, as rows for a Gallery.
class KillingList : public QAbstractListModel
{
    Q_OBJECT

public:
    KillingList(Workspace &workspace, QObject *parent);

    /// Of one true class, or of all for noClass. The samples may be null.
    void setSamples(std::shared_ptr<const MutantSamples> samples, int classIndex);
    /// For each row, its place among the samples.
    const std::vector<int> &places() const { return m_places; }
    /// By the place among the samples. Null until it has arrived.
    QImage thumbnail(int place) const;

    int rowCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;

private:
    Workspace &m_workspace;
    std::shared_ptr<const MutantSamples> m_samples;
    std::vector<int> m_places;
};

} // namespace latentlens
