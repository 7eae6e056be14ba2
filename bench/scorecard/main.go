// Writes and reads a document with encoding/json.
package main

import (
	"encoding/json"
	"fmt"
)

const ROUNDS = 100

/* unused code */

func main() {
	document := map[string]interface{}{}
	for i := 0; i < 150; i++ {
		document[fmt.Sprint("key", i)] = []interface{}{i, "pear", map[string]float64{"mark": 1.5}}
	}
	size := 0
	for round := 0; round < ROUNDS; round++ {
		text, _ := json.Marshal(document)
		var read map[string]interface{}
		if json.Unmarshal(text, &read) == nil {
			size += len(read)
		}
	}
	fmt.Println(size)
}
