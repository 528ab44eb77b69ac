#pragma once

#include "widgets/common/Controls.h"
#include "widgets/pages/mutation/KillingList.h"
#include "widgets/state/JobChannel.h"

class QPushButton;

namespace latentlens {

class Gallery;
class MutantStudy;
class SpaceView;

/// The chosen mutant's own cloud, and the inputs that kill it.
class MutantSpace : public Panel
{
    Q_OBJECT

public:
    explicit MutantSpace(MutantStudy &study);

    bool isSettled() const;

signals:
    /// The workspace's selection now holds the killing inputs.
    void selectionMade();

private:
    void read();
    void showSamples(const std::shared_ptr<const MutantSamples> &samples);
    void showKilling();
    void selectKilling();

    MutantStudy &m_study;
    KillingList *m_list;
    SpaceView *m_view;
    Gallery *m_gallery;
    ElidedLabel *m_count;
    QPushButton *m_select;
    std::shared_ptr<const MutantSamples> m_samples;
    /// Stands for all that decides the samples, so that they are not read again for nothing.
    std::tuple<std::string, ScoredSet, std::vector<StudySet>, CentroidRule> m_wanted;
    JobChannel m_reader;
};

} // namespace latentlens
