#include "widgets/pages/mutation/KillingList.h"

#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

namespace latentlens {

KillingList::KillingList(Workspace &workspace, QObject *parent)
    : QAbstractListModel(parent)
    , m_workspace(workspace)
{
    connect(&workspace.images(), &ImageStore::arrived, this, [this] {
        if (!m_places.empty())
            emit dataChanged(index(0), index(rowCount() - 1));
    });
}

void KillingList::setSamples(std::shared_ptr<const MutantSamples> samples, int classIndex)
{
    beginResetModel();
    m_samples = std::move(samples);
    m_places.clear();
    for (int place = 0; m_samples && place < m_samples->cloud->size(); ++place) {
        if (m_samples->kills[place] &&
            (classIndex == noClass || m_samples->cloud->classOf(place) == classIndex))
            m_places.push_back(place);
    }
    endResetModel();
}

QImage KillingList::thumbnail(int place) const
{
    const SnapshotPointer present = m_workspace.snapshot();
    if (!m_samples || !present || !present->hasSamePoints(*m_samples->snapshot))
        return {};
    return m_workspace.images().thumbnail(m_samples->points[place]);
}

int KillingList::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_places.size());
}

QVariant KillingList::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const int place = m_places[index.row()];
    const Snapshot &snapshot = *m_samples->snapshot;
    const SampleRef sample = snapshot.sampleOf(m_samples->points[place]);
    switch (role) {
    case Qt::DisplayRole:
        return qs(snapshot.tableOf(sample).keys[sample.row]);
    case Qt::ToolTipRole:
        return plainToolTip(m_samples->describe(place));
    case SampleList::ThumbnailRole:
        return thumbnail(place);
    case SampleList::CaptionRole:
        return qs(snapshot.study.className(m_samples->predictions[place]));
    case SampleList::ClassRole:
        return m_samples->cloud->classOf(place);
    case SampleList::IsErrorRole:
        return m_samples->cloud->isError(place);
    default:
        return {};
    }
}

} // namespace latentlens
