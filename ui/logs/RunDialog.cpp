#include "ui/logs/RunDialog.h"

#include "base/Shell.h"
#include "report/VerdictText.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QDialog>
#include <QLineEdit>
#include <QPushButton>

namespace weft::ui {
namespace {

QString worstOfRun(const Verdict& verdict) {
    constexpr qsizetype mostShown = 4;
    QStringList lines;
    for (const Finding& finding : verdict.findings)
        if (finding.severity != Severity::Note && lines.size() < mostShown)
            lines.append(sentence(finding.message));
    return lines.join(u'\n');
}

} // namespace

void askToRun(QWidget* parent, CheckedRun checked, const Cluster* cluster,
              const std::function<void(const CheckedRun&)>& submit) {
    const auto job = std::make_shared<CheckedRun>(std::move(checked));
    auto* dialog = named(new QDialog(parent), "runDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Run %1").arg(qs(printable(baseName(job->submission.file)))));
    auto* verdict = new Headline;
    verdict->set(markOf(job->verdict), qs(verdictSummary(job->verdict)), worstOfRun(job->verdict));
    auto* caution =
        new Label(QObject::tr("These nodes are not real ones, so the job may not suit yours."), Mark::Warning);
    auto* login = named(new QLineEdit(qs(job->submission.access.login)), "runLogin");
    login->setPlaceholderText(QObject::tr("This machine"));
    auto* command = named(new Label, "runCommand");
    command->breakLongWords()->setFont(codeFont(dialog->font()));
    QPushButton* cancel = button(QObject::tr("Cancel"), "cancel");
    QPushButton* accept = job->isRefused() ? button(QObject::tr("Submit anyway"), "submitJob")
                                           : button(QObject::tr("Submit"), "submitJob", Emphasis::Main);
    (job->isRefused() ? cancel : accept)->setDefault(true);
    dialog->setLayout(padded(
        column({verdict, caution, rule(), column({captionFor(QObject::tr("Submit &on"), login), login}, em() / 4),
                command, Stretch{}, row({Stretch{}, cancel, accept})},
               em() * 2 / 3),
        em(), em()));
    caution->setVisible(cluster && !cluster->hasRealNames());
    dialog->setMinimumWidth(38 * em());
    const auto showCommand = [job, login, command] {
        job->submission.access.login = login->text().trimmed().toStdString();
        command->setWords(qs(printable(shellWords(job->command()))));
    };
    showCommand();
    QObject::connect(login, &QLineEdit::textChanged, dialog, showCommand);
    QObject::connect(cancel, &QPushButton::clicked, dialog, &QDialog::reject);
    QObject::connect(accept, &QPushButton::clicked, dialog, &QDialog::accept);
    QObject::connect(dialog, &QDialog::accepted, parent, [job, submit] { submit(*job); });
    dialog->open();
}

} // namespace weft::ui
