#pragma once

#include "widgets/common/Controls.h"

class QTabWidget;

namespace latentlens {

class MutantStudy;
class PlotView;
class ResultTable;

/// The mutants as a table and as a heat map by class, the correlations, and what is left out.
class StudyTables : public Panel
{
    Q_OBJECT

public:
    explicit StudyTables(MutantStudy &study);

private:
    QWidget *createCorrelations();
    void showFigures();
    void showMutants();
    void showChoice();

    MutantStudy &m_study;
    QTabWidget *m_tabs;
    ResultTable *m_mutants;
    PlotView *m_heatMap;
    QList<ResultTable *> m_correlations;
    ResultTable *m_leftOut;
    std::vector<int> m_mutantOfRow;
    int m_shownSet = -1;
};

} // namespace latentlens
