#pragma once

#include "widgets/common/Controls.h"
#include "widgets/common/ImageStrip.h"
#include "widgets/state/JobChannel.h"
#include "widgets/state/Snapshot.h"

class QCheckBox;
class QGridLayout;

namespace latentlens {

class Picture;

/// A check box for each transformation, beside what it does to one of the seeds at each severity.
class TransformationChooser : public Panel
{
    Q_OBJECT

public:
    explicit TransformationChooser(SnapshotPointer snapshot);

    void setSeeds(const std::vector<SampleRef> &seeds);
    void setLimits(int severity, double minFidelity);
    /// Ticks these alone, and moves them to the top.
    void choose(std::span<const std::string> names);
    /// As the flag takes them. Empty if none is chosen that applies.
    std::string chosen() const;
    bool isBusy() const { return m_reader.isBusy(); }

signals:
    void changed();

private:
    struct Sources;
    struct Preview
    {
        QImage original;
        QString caption;
        std::vector<QList<ImageStrip::Item>> rows;
        std::vector<double> fidelities; ///< Of all rows' items.
    };

    static Preview makePreview(Sources &sources, const Snapshot &snapshot, SampleRef seed, std::uint32_t key,
                               Progress &progress);
    QWidget *createRows();
    void previewAnotherSeed();
    void showPreview();
    void enlarge(int transformation, int severityIndex);

    SnapshotPointer m_snapshot;
    std::shared_ptr<Sources> m_sources;
    std::vector<SampleRef> m_seeds;
    std::uint32_t m_draws = 0;
    int m_highestSeverity;
    double m_minFidelity = 0;
    QGridLayout *m_grid = nullptr;
    std::pair<int, int> m_enlarged{0, 2};
    Preview m_preview;
    Picture *m_original;
    Picture *m_changed;
    QLabel *m_caption;
    std::vector<QCheckBox *> m_boxes;
    std::vector<ImageStrip *> m_strips;
    JobChannel m_reader;
};

} // namespace latentlens
