#include "ui/learn/LabCommands.h"

#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QKeySequence>

namespace weft::ui {
namespace {

QAction* labPageAction(Session& session, OpenLab& lab, const char* name, const QString& text, const char* page) {
    return makeAction(&lab, name, text, {}, [&session, page] { session.showPage(qs(page)); });
}

} // namespace

LabCommands::LabCommands(Session& session, OpenLab& lab)
    : nodes(labPageAction(session, lab, "labNodes", QObject::tr("Look at the &nodes"), "cluster")),
      log(labPageAction(session, lab, "labLog", QObject::tr("&Read the log"), "logs")),
      job(labPageAction(session, lab, "labJob", QObject::tr("&Edit the job"), "check")),
      cause(makeAction(&lab, "labCause", QObject::tr("Name the &cause"), {},
                       [&session, &lab] { session.openLab(qs(lab.lab().id)); })),
      run(makeAction(&lab, "runLab", QObject::tr("Run a&gain"), QObject::tr("Ctrl+Shift+G"),
                     [&lab] { lab.runAgain(); })),
      hint(makeAction(&lab, "labHint", QObject::tr("&Hint"), QObject::tr("Ctrl+Shift+H"), [&lab] { lab.takeHint(); })),
      findings(makeAction(&lab, "labFindings", QObject::tr("&Show the findings, as a hint"), {},
                          [&lab] { lab.askForFindings(); })),
      startOver(makeAction(&lab, "restartLab", QObject::tr("Start the lab &over…"), {},
                           [&lab] {
                               if (askToGoOn(QApplication::activeWindow(), QObject::tr("Start this lab over?"),
                                             QObject::tr("Its job and its nodes go back to how they were."),
                                             QObject::tr("Start over")))
                                   lab.startOver();
                           })),
      leave(makeAction(&lab, "leaveLab", QObject::tr("&Leave the lab"), {}, [&lab] { Q_EMIT lab.leaveWanted(); })) {
    run->setStatusTip(QObject::tr("See whether the symptom is gone"));
    leave->setStatusTip(QObject::tr("The lab is kept as it is, to go on with later"));
    log->setEnabled(!lab.lab().log.empty());
    log->setStatusTip(log->isEnabled() ? QString() : QObject::tr("This job left no log"));
    const auto update = [commands = *this, &lab] { commands.follow(lab); };
    QObject::connect(&lab, &OpenLab::changed, &lab, update);
    update();
}

void LabCommands::follow(const OpenLab& open) const {
    findings->setEnabled(open.sitting().holdsBack());
    const std::size_t hintsLeft = open.lab().hints.size() - open.classroom().store().hintsTaken(open.lab()).size();
    hint->setEnabled(hintsLeft > 0);
    hint->setStatusTip(hintsLeft > 0 ? QObject::tr("%1 left").arg(qs(counted(hintsLeft, "hint")))
                                     : QObject::tr("No hint is left"));
}

} // namespace weft::ui
