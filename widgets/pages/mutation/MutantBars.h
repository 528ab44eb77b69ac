#pragma once

#include "widgets/common/Controls.h"

class QComboBox;

namespace latentlens {

class MutantStudy;
class PlotView;

/// The chosen mutant by class, beside the original. A click on a bar chooses its class.
class MutantBars : public Panel
{
    Q_OBJECT

public:
    explicit MutantBars(MutantStudy &study);

private:
    void refresh();

    MutantStudy &m_study;
    ElidedLabel *m_name;
    QComboBox *m_set;
    QComboBox *m_figure;
    PlotView *m_bars;
};

} // namespace latentlens
