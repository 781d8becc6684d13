#include "ui/dialogs/CompareDialog.h"

#include "report/ClusterReport.h"
#include "snapshot/Snapshot.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QPushButton>

namespace weft::ui {

CompareDialog::CompareDialog(QWidget* parent, Session& session, const QString& earlier) : QDialog(parent) {
    setObjectName("compareDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Compare snapshots"));
    auto* headline = new Headline;
    auto* changes = named(new TableView, "changes", tr("Changes"));
    QPushButton* close = button(tr("Close"), "close");
    setLayout(column({padded(row({headline})), rule(), changes, rule(), padded(row({Stretch{}, close}))}, 0));
    resize(58 * em(), 30 * em());
    const QString sides = tr("From %1 to %2. Only facts seen both times are compared.")
                              .arg(QFileInfo(earlier).fileName(), session.title());
    headline->set(Mark::None, tr("Comparing…"), sides);

    connect(close, &QPushButton::clicked, this, &QDialog::accept);
    connect(&session, &Session::clusterChanged, this, &QDialog::reject);
    connect(changes, &TableView::rowChosen, this, [&session, changes](int row) {
        const std::string& name = changes->table().rows[static_cast<std::size_t>(row)].cells.front();
        if (const Node* node = session.survey()->cluster.node(name))
            session.select(node->name);
    });
    m_worker.run(
        [path = earlier.toStdString(), now = session.survey()] {
            return loadCluster(path).map([&now](const Cluster& before) { return changeTable(before, now->cluster); });
        },
        [headline, changes, sides](Result<Table> table) {
            if (!table)
                return headline->set(Mark::Error, sentence(table.error().text()));
            const std::size_t count = table->rows.size();
            headline->set(Mark::None, count == 0 ? tr("Nothing has changed.") : sentence(counted(count, "change")),
                          sides);
            changes->setTable(std::move(*table));
        });
}

} // namespace weft::ui
