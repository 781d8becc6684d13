#include "ui/dialogs/LineDialog.h"

#include "ui/widgets/Parts.h"

#include <QBoxLayout>
#include <QDialog>
#include <QLineEdit>
#include <QPushButton>

namespace weft::ui {

void askForLine(QWidget* parent, const LineQuestion& question, const std::function<void(const QString&)>& take) {
    auto* dialog = named(new QDialog(parent), "lineDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(question.title);
    auto* line = named(new QLineEdit(question.text), "line");
    auto* problem = named(new Label({}, Mark::Error), "lineProblem");
    problem->setMinimumHeight(2 * em());
    problem->setAlignment(Qt::AlignTop);
    QPushButton* cancel = button(QObject::tr("Cancel"), "cancel");
    QPushButton* accept = button(question.verb, "acceptLine", Emphasis::Main);
    accept->setDefault(true);
    dialog->setLayout(
        padded(column({new Label(question.about), column({captionFor(question.caption, line), line, problem}, em() / 4),
                       row({Stretch{}, cancel, accept})},
                      em() * 2 / 3),
               em(), em()));
    dialog->setMinimumWidth(28 * em());
    const auto weigh = [line, problem, accept, whyNot = question.whyNot] {
        const QString text = line->text().trimmed();
        problem->setWords(whyNot && !text.isEmpty() ? whyNot(text) : QString());
        accept->setEnabled(!text.isEmpty() && problem->words().isEmpty());
    };
    weigh();
    QObject::connect(line, &QLineEdit::textChanged, dialog, weigh);
    QObject::connect(cancel, &QPushButton::clicked, dialog, &QDialog::reject);
    QObject::connect(accept, &QPushButton::clicked, dialog, &QDialog::accept);
    QObject::connect(dialog, &QDialog::accepted, parent, [line, take] { take(line->text().trimmed()); });
    line->selectAll();
    line->setFocus();
    dialog->open();
}

} // namespace weft::ui
