-- packItems has moved every row to item_blocks.
DROP TABLE items;
