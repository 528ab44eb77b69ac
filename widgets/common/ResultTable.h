#pragma once

#include "core/analyses/Result.h"

#include <QTableView>

namespace latentlens {

/// Shows any analysis's table.
class ResultTable : public QTableView
{
public:
    ResultTable();

    void setTable(Table table);
    /// Makes it as tall as its rows, up to a limit, for a page that scrolls as a whole.
    void fitHeight(int mostRows);

private:
    class Model;
    Model *m_model;
};

/// The look that all tables share.
void styleTable(QTableView &view);

} // namespace latentlens
