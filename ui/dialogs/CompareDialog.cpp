#include "ui/dialogs/CompareDialog.h"

#include "snapshot/Snapshot.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLineEdit>
#include <QPushButton>

namespace weft::ui {

CompareDialog::CompareDialog(QWidget* parent, Session& session, const QString& title,
                             std::function<Result<SideBySide>()> compare)
    : QDialog(parent), m_session(session), m_headline(new Headline),
      m_filter(named(new QLineEdit, "changeFilter", tr("Filter differences"))),
      m_changes(named(new TableView, "changes", tr("Differences"))) {
    setObjectName("compareDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    m_filter->setPlaceholderText(tr("Filter by node or fact"));
    m_filter->setClearButtonEnabled(true);
    m_filter->setFixedWidth(16 * em());
    QAction* copy = makeAction(this, "copyChanges", tr("Copy"), QKeySequence::Copy, [this] {
        if (!m_changes->selectionModel()->hasSelection())
            m_changes->selectAll();
        QApplication::clipboard()->setText(selectedRowsText(*m_changes));
    });
    copy->setStatusTip(tr("The chosen rows, or else all"));
    addActions({copy, makeAction(this, "filterChanges", {}, QKeySequence::Find, [this] { m_filter->setFocus(); })});
    QPushButton* close = button(tr("Close"), "close");
    m_buttons = padded(row({m_filter, Stretch{}, buttonFor(copy), close}));
    setLayout(column({padded(row({m_headline})), rule(), m_changes, rule(), m_buttons}, 0));
    resize(72 * em(), 34 * em());
    m_headline->set(Mark::None, tr("Comparing…"));

    connect(close, &QPushButton::clicked, this, &QDialog::accept);
    connect(&session, &Session::clusterChanged, this, &QDialog::reject);
    connect(m_filter, &QLineEdit::textChanged, this, &CompareDialog::fill);
    connect(m_changes, &TableView::rowChosen, this, &CompareDialog::selectNodeOf);
    connect(m_changes, &TableView::activated, this, [this](const QModelIndex& index) {
        selectNodeOf(index.row());
        m_session.showPage(QStringLiteral("node"));
    });
    m_worker.run(std::move(compare), [this](Result<SideBySide> comparison) { present(std::move(comparison)); });
}

void CompareDialog::offerToSave(const std::shared_ptr<const Cluster>& view) {
    QPushButton* save = button(tr("Save the job's view…"), "saveView");
    m_buttons->insertWidget(m_buttons->count() - 2, save);
    connect(save, &QPushButton::clicked, this, [this, view] {
        const QString path = askFileToSave(this, tr("Save the job's view"), QStringLiteral("job-view.json"));
        if (!path.isEmpty())
            m_session.tellSaved(path, saveCluster(*view, path.toStdString()));
    });
}

void CompareDialog::present(Result<SideBySide> comparison) {
    if (!comparison)
        return m_headline->set(Mark::Error, sentence(comparison.error().text()));
    m_comparison = std::move(*comparison);
    m_headline->set(m_comparison.mark, qs(m_comparison.summary), qs(m_comparison.basis));
    fill();
}

void CompareDialog::fill() {
    const std::string wanted = weft::lower(m_filter->text().trimmed().toStdString());
    const auto matches = [&wanted](const std::string& text) { return hasText(weft::lower(text), wanted); };
    const auto& rows = m_comparison.table.rows;
    Table table{.columns = m_comparison.table.columns};
    m_shown.clear();
    for (std::size_t row = 0; row < rows.size(); ++row)
        if (std::ranges::any_of(rows[row].cells, matches) || std::ranges::any_of(m_comparison.nodes[row], matches)) {
            table.rows.push_back(rows[row]);
            m_shown.push_back(row);
        }
    m_changes->setEmptyText(rows.empty() ? qs(m_comparison.summary) : tr("The filter hides all %1.").arg(rows.size()));
    m_changes->setTable(std::move(table));
}

void CompareDialog::selectNodeOf(int row) {
    const Names& nodes = m_comparison.nodes[m_shown.at(static_cast<std::size_t>(row))];
    if (const Node* node = m_session.assessment()->cluster.node(nodes.front()))
        m_session.select(node->name);
}

} // namespace weft::ui
