#include "ui/connect/LoginDialogs.h"

#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QDialog>
#include <QLayout>
#include <QLineEdit>
#include <QPushButton>

namespace weft::ui {
namespace {

struct Reply {
    QString text;
    const char* name;
    int result;
};

// The last reply is the main one. Closing the dialog gives result 0.
QDialog* openQuestion(QWidget* parent, const char* name, const QString& title, QLayout* body,
                      const std::vector<Reply>& replies, const std::function<void(int)>& finished) {
    QDialog* dialog = named(new QDialog(parent), name);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* buttons = row({Stretch{}});
    for (const Reply& reply : replies) {
        const bool isMain = &reply == &replies.back();
        QPushButton* choice = button(reply.text, reply.name, isMain ? Emphasis::Main : Emphasis::Plain);
        buttons->addWidget(choice);
        QObject::connect(choice, &QPushButton::clicked, dialog, [dialog, reply] { dialog->done(reply.result); });
    }
    dialog->setLayout(padded(column({heading(title, 1.15), body, buttons}, em()), em(), em()));
    dialog->setMinimumWidth(std::max(40 * em(), dialog->minimumSizeHint().width()));
    dialog->resize(dialog->minimumWidth(), dialog->heightForWidth(dialog->minimumWidth()));
    QObject::connect(dialog, &QDialog::finished, dialog, finished);
    dialog->open();
    return dialog;
}

} // namespace

QDialog* askAboutHostKeys(QWidget* parent, const std::vector<UnknownHostKey>& keys,
                          const std::function<void(Trust)>& answer) {
    Table table{.columns = {{"Host"}, {"Type"}, {"Fingerprint", Table::Style::Code}}};
    for (const UnknownHostKey& key : keys)
        table.rows.push_back({{printable(key.host), printable(key.type), printable(key.fingerprint)}});
    auto* list = named(new TableView, "hostKeys", QObject::tr("Host keys"));
    list->setTable(std::move(table));
    list->setMinimumWidth(48 * em());
    auto* advice = new Label(QObject::tr("Compare the fingerprints with those from the cluster's administrator. "
                                         "Remembering adds them to your `known_hosts`."),
                             Mark::Muted);
    static_assert(static_cast<int>(Trust::Refuse) == QDialog::Rejected);
    return openQuestion(parent, "hostKeyDialog",
                        QObject::tr("Trust %1 not seen before?").arg(qs(counted(keys.size(), "host"))),
                        column({advice, framed(list)}),
                        {{QObject::tr("Skip them"), "refuse", static_cast<int>(Trust::Refuse)},
                         {QObject::tr("Trust this time"), "thisTime", static_cast<int>(Trust::ThisTime)},
                         {QObject::tr("Trust and remember"), "remember", static_cast<int>(Trust::Remember)}},
                        [answer](int result) { answer(static_cast<Trust>(result)); });
}

QDialog* askForSecret(QWidget* parent, const LoginQuestion& question,
                      const std::function<void(std::optional<std::string>)>& answer) {
    auto* edit = named(new QLineEdit, "secret", qs(question.prompt));
    edit->setEchoMode(question.echo ? QLineEdit::Normal : QLineEdit::Password);
    Names lines;
    for (const std::string_view line : splitLines(question.instruction))
        lines.push_back(printable(line));
    lines.push_back(question.prompt);
    auto* body = column({named(new Label(qs(join(lines, "\n")).trimmed()), "secretPrompt"), edit,
                         new Label(QObject::tr("Used for this login only, and never stored."), Mark::Muted)});
    const bool unlocks = question.kind == LoginQuestion::Kind::Passphrase;
    QDialog* dialog = openQuestion(
        parent, "secretDialog", unlocks ? QObject::tr("Unlock your key") : QObject::tr("Log in"), body,
        {{QObject::tr("Skip"), "skip", QDialog::Rejected}, {QObject::tr("Continue"), "send", QDialog::Accepted}},
        [answer, edit](int result) { answer(result ? std::optional(edit->text().toStdString()) : std::nullopt); });
    QObject::connect(edit, &QLineEdit::returnPressed, dialog, &QDialog::accept);
    edit->setFocus();
    return dialog;
}

QDialog* askAboutAllocation(QWidget* parent, const std::string& request, const std::function<void(bool)>& answer) {
    auto* command = named(new Label(qs(printable(request))), "request");
    command->setFont(codeFont(command->font()));
    return openQuestion(
        parent, "allocationDialog", QObject::tr("Ask Slurm for these nodes?"),
        column({new Label(QObject::tr("This takes an allocation, which may wait in the queue and be "
                                      "charged to your account."),
                          Mark::Muted),
                command}),
        {{QObject::tr("Cancel"), "cancel", QDialog::Rejected}, {QObject::tr("Submit"), "submit", QDialog::Accepted}},
        [answer](int result) { answer(result == QDialog::Accepted); });
}

} // namespace weft::ui
