#include "ui/dialogs/ImportDialog.h"

#include "base/HostRange.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QFileInfo>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace weft::ui {

ImportDialog::ImportDialog(QWidget* parent, const AssessmentPtr& open, const QString& text, QStringList files)
    : QDialog(parent), m_files(std::move(files)), m_text(named(new QPlainTextEdit(text), "paste", tr("Tool output"))),
      m_node(named(new QLineEdit, "pasteNode")), m_place(named(new QComboBox, "pastePlace")),
      m_add(named(new QCheckBox(tr("&Add to the open cluster")), "add")), m_fileNames(new Label({}, Mark::Muted)),
      m_outcome(new Headline), m_notes(named(new TableView, "importNotes", tr("What was understood"))),
      m_import(button(tr("Import"), "import", Emphasis::Main)) {
    setObjectName("importDialog");
    setWindowTitle(tr("Read nodes from tool output"));
    m_text->setFont(codeFont(font()));
    m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_text->setTabChangesFocus(true);
    m_text->setPlaceholderText(tr("Run these on a node, and paste the whole terminal here. Any part of it helps.") +
                               QStringLiteral("\n\n") + qs(pasteCommands()));
    m_node->setPlaceholderText(tr("from the shell prompt"));
    m_place->addItems({tr("Work it out"), tr("The host"), tr("A Slurm job"), tr("A container"), tr("A Pod")});
    m_add->setChecked(open && open->cluster.hasRealNames());
    m_add->setHidden(!m_add->isChecked());
    m_notes->setEmptyText(tr("What is understood and what is skipped is listed here."));

    QPushButton* commands = button(tr("&Copy the commands"), "copyCommands");
    QPushButton* more = button(tr("Add &files…"), "addFiles");
    QPushButton* cancel = button(tr("Cancel"), "cancel");
    auto* left = column({m_text, m_fileNames,
                         row({captionFor(tr("&Node"), m_node), m_node, captionFor(tr("&Seen in"), m_place), m_place})});
    auto* right = column({m_outcome, framed(m_notes)});
    auto* body = row({left, right}, em());
    body->setStretch(0, 6);
    body->setStretch(1, 5);
    setLayout(padded(column({body, row({commands, more, Stretch{}, m_add, cancel, m_import})}, em()), em(), em()));
    resize(70 * em(), 36 * em());

    connect(m_text, &QPlainTextEdit::textChanged, this, &ImportDialog::reread);
    connect(m_node, &QLineEdit::textChanged, this, &ImportDialog::reread);
    connect(commands, &QPushButton::clicked, this, [] { QApplication::clipboard()->setText(qs(pasteCommands())); });
    connect(more, &QPushButton::clicked, this, &ImportDialog::addFiles);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_import, &QPushButton::clicked, this, &QDialog::accept);
    reread();
}

std::function<Result<Imported>(Cluster)> ImportDialog::importer() const {
    const std::string node = m_node->text().trimmed().toStdString();
    const int place = m_place->currentIndex() - 1;
    return
        [files = m_files, text = m_text->toPlainText().toStdString(), node, place](Cluster base) -> Result<Imported> {
            std::vector<Paste> pastes;
            for (const QString& file : files) {
                auto paste = loadPaste(file.toStdString());
                if (!paste)
                    return fail(paste.error());
                pastes.push_back(std::move(*paste));
            }
            if (!trim(text).empty())
                pastes.push_back({.file = "paste", .text = text});
            for (Paste& paste : pastes)
                paste.node = node.empty() ? paste.node : node;
            return importPastes(pastes, std::move(base),
                                place < 0 ? std::nullopt : std::optional(static_cast<Place>(place)));
        };
}

void ImportDialog::addFiles() {
    m_files += askFilesToOpen(this, tr("Add files of tool output"));
    m_files.removeDuplicates();
    reread();
}

void ImportDialog::reread() {
    Names names;
    for (const QString& file : std::as_const(m_files))
        names.push_back(QFileInfo(file).fileName().toStdString());
    m_fileNames->setWords(tr("With the files %1").arg(qs(quotedList(names))));
    m_fileNames->setHidden(names.empty());
    m_import->setEnabled(false);
    if (m_files.isEmpty() && m_text->document()->isEmpty()) {
        m_reader.abandon();
        m_outcome->set(Mark::None, tr("Nothing pasted yet"), tr("No connection is made, and nothing is run."));
        m_notes->setTable({});
        return;
    }
    m_reader.run([import = importer()] { return import({}); },
                 [this](const Result<Imported>& imported) { present(imported); }, std::chrono::milliseconds(150));
}

void ImportDialog::present(const Result<Imported>& imported) {
    m_import->setEnabled(imported.has_value());
    Table table{.columns = {{"Line", Table::Style::Number}, {"What"}}};
    if (imported) {
        const auto add = [&table](const ImportNote& note, Mark mark, const char* prefix) {
            const std::string node = note.node.empty() ? "" : " (" + printable(note.node) + ")";
            table.rows.push_back(
                {{std::to_string(note.line), prefix + quote(note.what) + ": " + note.detail + node}, mark});
        };
        for (const ImportNote& note : imported->understood)
            add(note, Mark::Good, "");
        for (const ImportNote& note : imported->skipped)
            add(note, note.damaged ? Mark::Warning : Mark::Unknown, note.damaged ? "" : "skipped ");
        if (imported->nodes.empty() && imported->cluster.cablingPlan)
            m_outcome->set(Mark::None, tr("A cabling plan"), tr("The Fabric page holds the cluster's cables to it."));
        else if (imported->nodes.empty() && !items(imported->cluster.switches).empty())
            m_outcome->set(Mark::None, tr("Switches and cables"), tr("They name no node, so add them to a cluster."));
        else
            m_outcome->set(Mark::None, tr("Facts of %1").arg(qs(counted(imported->nodes.size(), "node"))),
                           qs(printable(foldHosts(imported->nodes))).left(200));
    } else {
        m_outcome->set(Mark::Error, tr("Nothing to import"), sentence(imported.error().text()));
    }
    m_notes->setTable(std::move(table));
}

} // namespace weft::ui
