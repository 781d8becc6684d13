#include "ui/node/GpuPairView.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QSplitter>
#include <QStandardItem>
#include <QStandardItemModel>

namespace weft::ui {

GpuPairView::GpuPairView()
    : m_model(new QStandardItemModel(this)), m_grid(named(new QuietTable, "gpuPairs", tr("GPU by GPU"))),
      m_why(named(new Article, "pairReason", tr("Why the chosen pair talks so"))) {
    m_grid->setModel(m_model);
    m_grid->verticalHeader()->setDefaultSectionSize(2 * em());
    m_grid->setSelectionMode(QAbstractItemView::SingleSelection);
    m_grid->setEmptyText(tr("Fewer than two GPUs were seen."));
    auto* split = splitter(Qt::Horizontal, "pairSplitter", m_grid, m_why);
    split->setSizes({6800, 3200});
    setLayout(column({split}));
    connect(m_grid->selectionModel(), &QItemSelectionModel::currentChanged, this, [this](const QModelIndex& index) {
        const int first = index.row();
        const int second = index.column() - 1;
        if (second < 0 || first == second)
            return;
        describe(first, second);
        Q_EMIT pairChosen(first, second,
                          m_report.grid[static_cast<std::size_t>(first)][static_cast<std::size_t>(second)].overPcie);
    });
}

void GpuPairView::setReport(const GpuReport& report) {
    m_report = report;
    m_model->clear();
    m_why->setBlocks({});
    if (report.pairs.rows.empty())
        return;
    int widest = 4 * em();
    m_model->setHorizontalHeaderItem(0, new QStandardItem);
    for (int first = 0; first < std::ssize(report.grid); ++first) {
        const QString name = tr("GPU %1").arg(first);
        auto* header = new QStandardItem(name);
        header->setTextAlignment(Qt::AlignCenter);
        m_model->setHorizontalHeaderItem(first + 1, header);
        QList<QStandardItem*> cells{new QStandardItem(QStringLiteral("  ") + name)};
        for (const GpuReport::Pair& pair : report.grid[static_cast<std::size_t>(first)]) {
            const Mark mark = pair.text.empty() ? Mark::None : report.pairs.rows[pair.row].mark;
            QStandardItem* cell =
                cells.emplace_back(new QStandardItem(pair.text.empty() ? QStringLiteral("–") : qs(pair.text)));
            cell->setTextAlignment(Qt::AlignCenter);
            if (mark != Mark::None)
                cell->setIcon(icon(iconNameOf(mark), mark));
            widest = std::max(widest,
                              fontMetrics().horizontalAdvance(cell->text()) + (mark == Mark::None ? 3 : 6) * em() / 2);
        }
        m_model->appendRow(cells);
    }
    m_grid->horizontalHeader()->setDefaultSectionSize(widest);
    m_grid->setColumnWidth(0, 9 * em() / 2);
    describe(0, 1);
}

void GpuPairView::describe(int first, int second) {
    const GpuReport::Pair& pair = m_report.grid[static_cast<std::size_t>(first)][static_cast<std::size_t>(second)];
    const Table::Row& reason = m_report.pairs.rows[pair.row];
    m_why->setBlocks(
        {{Block::Kind::Heading, tr("GPU %1 and GPU %2: %3").arg(first).arg(second).arg(qs(pair.text)), reason.mark},
         {Block::Kind::Text,
          m_report.pairs.columns.back().title == "Why" ? sentence(reason.cells.back()) : QString()}});
}

} // namespace weft::ui
