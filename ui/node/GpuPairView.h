#pragma once

#include "report/NodeGpus.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/TableView.h"

#include <QWidget>

class QStandardItemModel;

namespace weft::ui {

// GPU by GPU: NVLink, peer-to-peer or shared memory, beside the reason for the chosen pair.
class GpuPairView : public QWidget {
    Q_OBJECT
public:
    GpuPairView();
    void setReport(const GpuReport& report);

Q_SIGNALS:
    void pairChosen(int first, int second, bool overPcie);

private:
    void describe(int first, int second);

    GpuReport m_report;
    QStandardItemModel* m_model;
    QuietTable* m_grid;
    Article* m_why;
};

} // namespace weft::ui
