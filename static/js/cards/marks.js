export const FLAGS = ["No flag", "Red", "Orange", "Green", "Blue", "Pink", "Turquoise", "Purple"];

export const isMarked = (card) => card.tags.some((tag) => tag.toLowerCase() === "marked");
