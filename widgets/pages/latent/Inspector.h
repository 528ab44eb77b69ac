#pragma once

#include "core/study/Explainer.h"
#include "widgets/common/Controls.h"
#include "widgets/state/JobChannel.h"

class QStackedWidget;

namespace latentlens {

class ImageStrip;
class Picture;
class PredictionBars;
class Workspace;

/// One sample: its image, top predictions, nearest training images and, on request, its saliency.
class Inspector : public Panel
{
    Q_OBJECT

public:
    explicit Inspector(Workspace &workspace);
    ~Inspector() override;

    bool isBusy() const { return m_finder.isBusy() || m_occluder.isBusy(); }
    JobChannel &saliencyQueue() { return m_occluder; }
    /// Null until it has been asked for and computed.
    QImage saliency() const { return m_saliency; }

private:
    struct Tools;

    QWidget *createContent();
    void showSample();
    void showFacts();
    void findNeighbours();
    void showImages();
    void computeSaliency();

    Workspace &m_workspace;
    QStackedWidget *m_stack;
    Picture *m_picture;
    ElidedLabel *m_label;
    ElidedLabel *m_source;
    QLabel *m_facts;
    QLabel *m_metadata;
    PredictionBars *m_predictions;
    std::array<ElidedLabel *, 2> m_headings{};
    std::array<ImageStrip *, 2> m_strips{};
    QAction *m_saliencyAction;
    NearestTraining m_nearest;
    QImage m_saliency;
    std::shared_ptr<Tools> m_tools;
    JobChannel m_finder;
    JobChannel m_occluder;
};

} // namespace latentlens
