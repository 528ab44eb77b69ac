#pragma once

#include "core/analyses/Parameter.h"
#include "widgets/state/Snapshot.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QListWidget;

namespace latentlens {

class Workspace;

/// A campaign's seeds: a set, the selection or a saved name, narrowed to some classes.
class SeedChooser : public QWidget
{
    Q_OBJECT

public:
    /// It keeps to the snapshot of this moment.
    explicit SeedChooser(Workspace &workspace);

    const SnapshotPointer &snapshot() const { return m_snapshot; }
    /// Those that the model classifies correctly.
    const std::vector<SampleRef> &seeds() const { return m_seeds; }
    Arguments arguments() const;
    /// The saved selection that the arguments name, if the project does not hold it yet.
    std::optional<std::pair<MarkName, SampleIds>> markToSave() const;

signals:
    void changed();

private:
    struct Source
    {
        QString title;
        std::string parameter;
        std::string value;
        std::vector<int> points; ///< Empty for a set.
        bool isUnsaved = false;
    };

    void listSources(Workspace &workspace);
    std::vector<SampleRef> samples() const;
    std::vector<int> chosenClasses() const;
    void describeClasses();
    void findSeeds();

    SnapshotPointer m_snapshot;
    std::vector<Source> m_sources;
    std::vector<SampleRef> m_seeds;
    QComboBox *m_source;
    QListWidget *m_classes;
    QLabel *m_count;
};

} // namespace latentlens
