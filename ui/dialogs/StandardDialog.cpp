#include "ui/dialogs/StandardDialog.h"

#include "assess/Standard.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>

namespace weft::ui {

StandardDialog::StandardDialog(QWidget* parent, Session& session)
    : QDialog(parent), m_session(session), m_assessment(session.assessment()), m_node(session.node()),
      m_name(named(new QLineEdit, "standardName", tr("Name"))),
      m_problem(named(new Label({}, Mark::Error), "standardProblem")) {
    setObjectName("standardDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Save as the standard"));
    m_name->setPlaceholderText(tr("Such as hall-b"));
    m_problem->hide();
    QPushButton* cancel = button(tr("Cancel"), "cancel");
    QPushButton* accept = button(tr("Save"), "saveAsStandard", Emphasis::Main);
    accept->setDefault(true);
    accept->setEnabled(false);
    setLayout(padded(column({new Label(tr("Nodes of the same model will be held to the GPUs, links and rails that %1 "
                                          "has, in this cluster and in later ones.")
                                           .arg(qs(quote(m_node)))),
                             column({captionFor(tr("&Name of the machine family"), m_name), m_name}, em() / 4),
                             m_problem, Stretch{}, row({Stretch{}, cancel, accept})},
                            em()),
                     em(), em()));
    setMinimumWidth(28 * em());
    m_name->setFocus();
    connect(m_name, &QLineEdit::textChanged, accept,
            [accept](const QString& name) { accept->setEnabled(!name.trimmed().isEmpty()); });
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(accept, &QPushButton::clicked, this, &StandardDialog::save);
}

void StandardDialog::save() {
    m_saver.run(
        [assessment = m_assessment, node = m_node, id = m_name->text().trimmed().toStdString()] {
            return saveStandard(assessment->cluster, *assessment->cluster.node(node), id);
        },
        [this](const Result<std::string>& path) {
            if (!path) {
                m_problem->setWords(sentence(path.error().text()));
                m_problem->show();
                return resize(width(), heightForWidth(width()));
            }
            m_session.revise(judgedAgain, [&session = m_session, file = qs(*path)] { session.tellSaved(file, {}); });
            accept();
        });
}

} // namespace weft::ui
