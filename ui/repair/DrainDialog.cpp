#include "ui/repair/DrainDialog.h"

#include "report/RepairReport.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDialog>
#include <QPlainTextEdit>
#include <QPushButton>

namespace weft::ui {

void showDrainCommands(QWidget* parent, Session& session, std::span<const WorkItem> items) {
    const auto commands = drainCommands(*session.assessment(), items);
    if (!commands)
        return session.complain(commands.error());
    auto* dialog = named(new QDialog(parent), "drainDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Keep jobs off these nodes"));
    auto* text = named(new QPlainTextEdit(qs(*commands)), "drainText", QObject::tr("The commands"));
    text->setReadOnly(true);
    text->setTabChangesFocus(true);
    text->setFont(codeFont(dialog->font()));
    text->setLineWrapMode(QPlainTextEdit::NoWrap);
    QPushButton* close = button(QObject::tr("Close"), "close");
    QPushButton* copy = button(QObject::tr("Copy"), "copyDrain", Emphasis::Main);
    copy->setDefault(true);
    dialog->setLayout(
        padded(column({new Label(QObject::tr("Run these where you manage the cluster. Weft changes no node.")), text,
                       row({Stretch{}, close, copy})},
                      em() * 2 / 3),
               em(), em()));
    dialog->resize(50 * em(), 18 * em());
    QObject::connect(close, &QPushButton::clicked, dialog, &QDialog::reject);
    QObject::connect(copy, &QPushButton::clicked, dialog, [dialog, text, &session] {
        QApplication::clipboard()->setText(text->toPlainText());
        session.tell(Mark::Good, QObject::tr("Copied the commands."));
        dialog->accept();
    });
    dialog->open();
}

} // namespace weft::ui
