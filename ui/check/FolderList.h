#pragma once

#include "tasks/CheckPaths.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

class QCheckBox;

namespace weft::ui {

// The files of a checked folder, worst first.
class FolderList : public QWidget {
    Q_OBJECT
public:
    FolderList();

    // Null while there is no verdict.
    void present(std::shared_ptr<const CheckedPaths> checked, const std::string& folder);
    void choose(const std::string& file);
    // Empty if there is none.
    std::string worstFile() const { return m_files.empty() ? "" : m_files.front(); }

Q_SIGNALS:
    void fileChosen(const QString& path);

private:
    void fill();

    std::shared_ptr<const CheckedPaths> m_checked;
    std::string m_folder;
    std::string m_chosen;
    Names m_files; // of the rows
    Label* m_summary = named(new Label({}, Mark::Muted), "folderSummary");
    TableView* m_table = named(new TableView(0), "folderFiles", tr("The folder's files"));
    QCheckBox* m_showsHarmless;
};

} // namespace weft::ui
