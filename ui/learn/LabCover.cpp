#include "ui/learn/LabCover.h"

#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>

namespace weft::ui {

LabCover::LabCover(const learn::Lab& lab, const LabCommands& commands) {
    setObjectName("labCover");
    addWidget(
        emptyState(tr("This page would tell you the answer"),
                   tr("It opens once you have named the cause. Until then you have the nodes, the job and its log."),
                   {commands.cause, commands.findings}));
    auto* headline = new Headline;
    headline->set(Mark::None, tr("What the job printed."), tr("Its diagnosis waits until you have named the cause."));
    auto* lines = named(new QPlainTextEdit(qs(lab.log)), "labLogLines", tr("Lines of the log"));
    lines->setPlaceholderText(tr("This job left no log."));
    lines->setReadOnly(true);
    lines->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    lines->setFrameShape(QFrame::NoFrame);
    lines->setFont(codeFont(font()));
    lines->setTabChangesFocus(true);
    lines->setAcceptDrops(false);
    lines->document()->setDocumentMargin(em() * 2 / 3.0);
    auto* header = row({headline, buttonFor(commands.findings), buttonFor(commands.cause, {}, Emphasis::Main)});
    addWidget(widgetOf(column({padded(header), rule(), lines}, 0)));
    widget(1)->setFocusProxy(lines);
    widget(0)->setFocusProxy(widget(0)->findChild<QPushButton*>());
}

void LabCover::standInFor(const QString& page) {
    setCurrentIndex(page == u"logs" ? 1 : 0);
    setFocusProxy(currentWidget());
}

} // namespace weft::ui
