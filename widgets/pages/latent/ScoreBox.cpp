#include "widgets/pages/latent/ScoreBox.h"

#include "widgets/state/Workspace.h"

#include <QStandardItemModel>

namespace latentlens {

ScoreBox::ScoreBox(Workspace &workspace, const QStringList &ownEntries, const QString &pattern)
{
    addItems(ownEntries);
    for (const SampleScore &kind : sampleScores()) {
        addItem(pattern.arg(kind.title), kind.name);
        setItemData(count() - 1, kind.meaning, Qt::ToolTipRole);
    }
    connect(this, &QComboBox::activated, this, [this, &workspace] {
        if (!score().empty())
            workspace.requestScore(score());
    });
    connect(&workspace, &Workspace::snapshotChanged, this, [this, &workspace] {
        const SnapshotPointer snapshot = workspace.snapshot();
        for (const SampleScore &kind : sampleScores()) {
            const bool possible =
                snapshot && (kind.isCostly ? snapshot->study.setCount() > 1 : snapshot->hasScore(kind.name));
            static_cast<QStandardItemModel *>(model())->item(findData(kind.name))->setEnabled(possible);
        }
    });
}

} // namespace latentlens
