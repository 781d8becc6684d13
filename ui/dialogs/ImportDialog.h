#pragma once

#include "collect/Import.h"
#include "ui/session/Session.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

#include <QDialog>
#include <QString>
#include <QStringList>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace weft::ui {

// Turns pasted or dropped tool output into nodes, and shows what it understood before anything changes.
class ImportDialog : public QDialog {
public:
    // `open` is the cluster that the nodes may join; it may be null.
    ImportDialog(QWidget* parent, const AssessmentPtr& open, const QString& text, QStringList files);

    bool addsToCluster() const { return m_add->isChecked(); }
    // Makes the cluster, on top of the one that it is given. It holds nothing of the dialog.
    std::function<Result<Imported>(Cluster)> importer() const;

private:
    void addFiles();
    void reread();
    void present(const Result<Imported>& imported);

    QStringList m_files;
    QPlainTextEdit* m_text;
    QLineEdit* m_node;
    QComboBox* m_place;
    QCheckBox* m_add;
    Label* m_fileNames;
    Headline* m_outcome;
    TableView* m_notes;
    QPushButton* m_import;
    Worker m_reader{this};
};

} // namespace weft::ui
