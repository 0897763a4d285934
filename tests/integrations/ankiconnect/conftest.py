import pytest

from tests.support.ankiconnect import Program


@pytest.fixture
def anki(alice):
    """Return a program with Alice's key. She has a deck Mining and a note type Vocab."""
    program = Program(alice)
    program.createDeck(deck="Mining")
    template = {"Front": "{{Word}}", "Back": "{{Sentence}}{{Audio}}{{Picture}}"}
    program.createModel(
        modelName="Vocab", inOrderFields=["Word", "Sentence", "Audio", "Picture"], cardTemplates=[template]
    )
    return program
