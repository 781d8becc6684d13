#include "ui/check/FolderList.h"

#include "report/FolderText.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QHeaderView>

namespace weft::ui {

FolderList::FolderList() : m_showsHarmless(named(new QCheckBox(tr("Show &harmless files")), "showHarmless")) {
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    setLayout(column({padded(row({m_summary}), em() / 2, em() / 3), rule(), m_table, rule(),
                      padded(row({m_showsHarmless}), em() / 2, em() / 3)},
                     0));
    connect(m_showsHarmless, &QCheckBox::toggled, this, &FolderList::fill);
    connect(m_table, &TableView::rowChosen, this, [this](int chosen) {
        if (chosen >= 0)
            Q_EMIT fileChosen(qs(m_files.at(static_cast<std::size_t>(chosen))));
    });
}

void FolderList::present(std::shared_ptr<const CheckedPaths> checked, const std::string& folder) {
    if (checked == m_checked)
        return;
    m_checked = std::move(checked);
    m_folder = folder;
    fill();
}

void FolderList::choose(const std::string& file) {
    m_chosen = file;
    const auto found = std::ranges::find(m_files, file);
    m_table->chooseRow(found == m_files.end() ? -1 : static_cast<int>(found - m_files.begin()));
}

void FolderList::fill() {
    Table table{.columns = {{"File"}}};
    m_files.clear();
    if (m_checked) {
        for (const FileStanding& file : fileStandings(m_checked->files, m_checked->verdict)) {
            if (file.mark == Mark::Muted && !m_showsHarmless->isChecked())
                continue;
            m_files.push_back(file.name);
            table.rows.push_back({{printable(std::string_view(file.name).substr(m_folder.size() + 1))}, file.mark});
        }
    }
    m_summary->setWords(m_checked ? qs(filesSummary(m_checked->files)) : tr("Files"));
    m_table->setEmptyText(m_checked ? tr("No file here is a job.") : QString());
    m_table->setTable(std::move(table));
    m_table->horizontalHeader()->hide();
    choose(std::string(m_chosen));
}

} // namespace weft::ui
