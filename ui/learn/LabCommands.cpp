#include "ui/learn/LabCommands.h"

#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QKeySequence>

namespace weft::ui {

LabCommands::LabCommands(Session& session, Classroom& classroom)
    : back(makeAction(&classroom, "backToLab", QObject::tr("&Back to the lab"), {},
                      [&session, &classroom] { session.openLab(qs(classroom.lab()->id)); })),
      nodes(makeAction(&classroom, "labNodes", QObject::tr("Look at the &nodes"), {},
                       [&session] { session.showPage(QStringLiteral("cluster")); })),
      log(makeAction(
          &classroom, "labLog", QObject::tr("&Read the log"), {},
          [&session, &classroom] { session.openLogText({QStringLiteral("nccl.log"), classroom.lab()->log}); })),
      job(makeAction(&classroom, "labJob", QObject::tr("&Edit the job"), {},
                     [&session] { session.showPage(QStringLiteral("check")); })),
      hint(makeAction(&classroom, "labHint", QObject::tr("&Hint"), QObject::tr("Ctrl+Shift+H"),
                      [&classroom] { classroom.takeHint(); })),
      grade(makeAction(&classroom, "gradeLab", QObject::tr("&Grade"), QObject::tr("Ctrl+Shift+G"),
                       [&classroom] { classroom.handIn(false); })),
      nothingBroken(makeAction(&classroom, "nothingBroken", QObject::tr("No&thing is broken"), {},
                               [&classroom] { classroom.handIn(true); })),
      startOver(makeAction(&classroom, "restartLab", QObject::tr("Start the lab &over"), {},
                           [&classroom] { classroom.start(*classroom.lab()); })),
      leave(
          makeAction(&classroom, "leaveLab", QObject::tr("&Leave the lab"), {}, [&classroom] { classroom.leave(); })) {
    grade->setStatusTip(QObject::tr("Judge the job on the Check page, on the lab's nodes"));
    nothingBroken->setStatusTip(QObject::tr("Hand in the conclusion that there was no fault"));
    const auto update = [commands = *this, &classroom] { commands.follow(classroom); };
    QObject::connect(&classroom, &Classroom::labChanged, &classroom, update);
    QObject::connect(&classroom, &Classroom::progressChanged, &classroom, update);
    update();
}

void LabCommands::follow(const Classroom& classroom) const {
    const learn::Lab* lab = classroom.lab();
    for (QAction* action : {back, nodes, job, grade, nothingBroken, startOver, leave})
        action->setEnabled(lab != nullptr);
    log->setEnabled(lab && !lab->log.empty());
    log->setStatusTip(lab && lab->log.empty() ? QObject::tr("This job left no log") : QString());
    const std::size_t hintsLeft = lab ? lab->hints.size() - classroom.store().hintsTaken(*lab).size() : 0;
    hint->setEnabled(hintsLeft > 0);
    hint->setStatusTip(hintsLeft > 0 ? QObject::tr("%1 left").arg(qs(counted(hintsLeft, "hint")))
                                     : QObject::tr("No hint is left"));
}

} // namespace weft::ui
